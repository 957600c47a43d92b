// Records for what was there before a recording began, which the kernel therefore never reports.
#pragma once

#include <functional>
#include <span>

#include "harness/core/abi/records.h"
#include "harness/core/base/system_files.h"

namespace perfrig {

// The record's text is gone after the call.
using RecordSink = std::function<Result<void>(Record)>;

// The kernel's map and those of its modules. False if this user may not see their addresses.
Result<bool> DescribeKernel(const SystemFiles& files, const RecordSink& sink);

enum class WhichMaps : uint8_t { kNone, kCode, kAll };

// Each thread's name, and once for each process its maps. A thread that has ended is left out.
Result<void> DescribeThreads(const SystemFiles& files, std::span<const Tid> threads,
                             WhichMaps which, const RecordSink& sink);

}  // namespace perfrig
