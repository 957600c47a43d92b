// Counting events over a target, as `stat` does.
#pragma once

#include "harness/core/record/event_set.h"

namespace perfrig {

struct EventCount {
  uint64_t value = 0;  // Scaled up for the time that the event was enabled and not running.
  uint64_t unscaled = 0;
  uint64_t time_enabled = 0;
  uint64_t time_running = 0;

  EventCount& operator+=(const EventCount& other);
  bool operator==(const EventCount&) const = default;
};

struct CountRow {
  size_t event = 0;      // Its place in the session's events().
  Cpu cpu = Cpu::kNone;  // kNone for the sum over all.
  EventCount count;
};

class CountingSession {
 public:
  enum class Rows : uint8_t { kPerEvent, kPerCpu };

  static Result<CountingSession> Open(Kernel& kernel, std::vector<GroupSpec> groups,
                                      const SessionTarget& target, bool inherit = true);

  const std::vector<SessionEvent>& events() const { return set_.events(); }

  Result<void> Start() const { return set_.Enable(); }
  Result<void> Stop() const { return set_.Disable(); }

  // What was counted since the previous call. Every event has at least one row.
  Result<std::vector<CountRow>> TakeCounts(Rows rows = Rows::kPerEvent);

 private:
  explicit CountingSession(EventSet set) : set_(std::move(set)) {}

  EventSet set_;
  std::vector<EventCount> taken_;  // The totals so far, for each instance of each event.
};

}  // namespace perfrig
