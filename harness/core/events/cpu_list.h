// Sets of CPUs, as sysfs and the -C option write them: "0-3,8".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/core/base/ids.h"
#include "harness/core/base/result.h"

namespace perfrig {

// Ascending, with no CPU twice.
using CpuList = std::vector<Cpu>;

// Blank text is the empty list.
Result<CpuList> ParseCpuList(std::string_view text);
std::string FormatCpuList(const CpuList& cpus);

CpuList Intersection(const CpuList& a, const CpuList& b);

}  // namespace perfrig
