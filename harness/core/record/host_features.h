// The header features that describe the recording machine.
#pragma once

#include <ctime>
#include <set>

#include "harness/core/base/system_files.h"
#include "harness/core/perfdata/features.h"

namespace perfrig {

// Its name, kernel, CPUs, memory and PMUs. What cannot be read is left out.
Features HostFeatures(const SystemFiles& files);

// This instant on a recording's clock and on the wall clock.
ClockData ReferenceTime(clockid_t clock);

// What a reader needs to decode the payloads of these tracepoints, each "SYSTEM:NAME".
Result<std::string> CollectTracingData(const SystemFiles& files,
                                       const std::set<std::string>& tracepoints);

}  // namespace perfrig
