// `stat`'s three kinds of output, laid out as perf 6.12 has them.
#pragma once

#include "runner/measure/stat_table.h"

namespace perfrig {

struct StatStyle {
  enum class Kind : uint8_t { kTable, kSeparated, kJson };

  Kind kind = Kind::kTable;
  std::string separator;
  bool thousands = true;  // Group a table's digits as the C library's locale does.
};

// With `interval_end`, in seconds since the start, every line begins with it.
std::string StatLines(const StatTable& table, const StatStyle& style,
                      std::optional<double> interval_end = {});

// The lines above a table's intervals. The other kinds have none.
std::string IntervalHeading(const StatStyle& style, bool per_cpu);

// The lines, and for a table its title and times.
std::string StatReport(const StatTable& table, const StatStyle& style, std::string_view title,
                       bool with_program_times);

}  // namespace perfrig
