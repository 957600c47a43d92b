// How often each line of some source files ran.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace perfrig {

struct Share {
  Share& operator+=(Share other) { return *this = {hit + other.hit, total + other.total}; }
  // 100 when there is nothing to cover.
  double percent() const {
    return total == 0 ? 100 : 100.0 * static_cast<double>(hit) / static_cast<double>(total);
  }
  // " 81.2%  1203/1481". The percentage is rounded down, so that 100 means all.
  std::string ToString() const;

  size_t hit = 0;
  size_t total = 0;
};

// Only lines that hold code are there.
using LineCounts = std::map<uint64_t, uint64_t>;
// By absolute path.
using LineCoverage = std::map<std::string, LineCounts>;

Share ShareOf(const LineCounts& lines);
Share ShareOf(const LineCoverage& coverage);

// In lcov's format.
std::string ToTracefile(const LineCoverage& coverage);

// A line for each folder, or for each file if there are few, and then the total.
std::string CoverageSummary(const LineCoverage& coverage);

}  // namespace perfrig
