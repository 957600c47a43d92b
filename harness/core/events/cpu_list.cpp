#include "harness/core/events/cpu_list.h"

#include <algorithm>
#include <iterator>

#include "harness/core/events/list_text.h"

namespace perfrig {
namespace {

// Twice the most that a kernel can be configured for.
constexpr uint64_t kCpuLimit = 16384;

}  // namespace

Result<CpuList> ParseCpuList(std::string_view text) {
  const auto ranges = PERFRIG_TRY(ParseRanges(text, kCpuLimit));
  std::vector<bool> present;
  for (const NumberRange range : ranges) {
    present.resize(std::max<size_t>(present.size(), range.last + 1));
    std::fill_n(present.begin() + range.first, range.size(), true);
  }
  CpuList cpus;
  for (size_t cpu = 0; cpu < present.size(); ++cpu) {
    if (present[cpu]) cpus.push_back(static_cast<Cpu>(cpu));
  }
  return cpus;
}

std::string FormatCpuList(const CpuList& cpus) {
  std::string text;
  for (size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && Raw(cpus[last + 1]) == Raw(cpus[last]) + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", cpus[first]);
    if (last > first) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

CpuList Intersection(const CpuList& a, const CpuList& b) {
  CpuList both;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
  return both;
}

}  // namespace perfrig
