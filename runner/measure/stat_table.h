// The rows that `stat` prints, with their derived metrics.
#pragma once

#include "harness/core/record/counting_session.h"

namespace perfrig {

// One run, or one interval. Times are in nanoseconds.
struct StatRun {
  std::vector<CountRow> rows;
  uint64_t elapsed = 0;
  uint64_t user_time = 0;  // Of the program.
  uint64_t system_time = 0;
};

// Over the runs.
struct Mean {
  static Mean Of(const std::vector<double>& values);

  double percent_error() const { return value == 0 ? 0 : 100 * error / value; }

  double value = 0;
  double error = 0;  // The standard error of the mean.
};

struct Metric {
  enum class Style : uint8_t { kRate, kRatio, kPercent };

  double value = 0;
  std::string unit;
  Style style = Style::kRate;
};

struct StatRow {
  enum class State : uint8_t { kCounted, kNotCounted, kNotSupported };

  EventSpec event;  // A clock's scale and unit are those of milliseconds.
  Cpu cpu = Cpu::kNone;
  State state = State::kCounted;
  Mean count;  // Before the event's scale.
  uint64_t time_running = 0;
  double percent_running = 100;
  std::optional<Metric> metric;
};

struct StatTable {
  // Every run has the same rows. With `scaled`, multiplexed counts are scaled up.
  static StatTable Of(const std::vector<SessionEvent>& events, const std::vector<StatRun>& runs,
                      bool scaled = true);

  std::vector<StatRow> rows;
  size_t runs = 0;
  Mean elapsed;  // In seconds, as are the next two.
  double user_time = 0;
  double system_time = 0;
};

}  // namespace perfrig
