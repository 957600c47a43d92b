#include "harness/core/record/counting_session.h"

namespace perfrig {
namespace {

// What `event` has counted beyond `taken`, which is brought up to date.
Result<EventCount> TakeCount(const OpenedEvent& event, EventCount& taken) {
  const auto reading = event.Read();
  // A pinned event that found no counter reads as the end of the file.
  if (!reading && reading.error().error_number == 0 && event.attr().pinned) return EventCount();
  if (!reading) return Failure(reading.error());
  EventCount count{.unscaled = reading->values[0].value - taken.unscaled,
                   .time_enabled = reading->time_enabled - taken.time_enabled,
                   .time_running = reading->time_running - taken.time_running};
  count.value = ScaledCount(count.unscaled, count.time_enabled, count.time_running);
  taken += count;
  return count;
}

}  // namespace

EventCount& EventCount::operator+=(const EventCount& other) {
  value += other.value;
  unscaled += other.unscaled;
  time_enabled += other.time_enabled;
  time_running += other.time_running;
  return *this;
}

Result<CountingSession> CountingSession::Open(Kernel& kernel, std::vector<GroupSpec> groups,
                                              const SessionTarget& target, bool inherit) {
  EventSet set(kernel, EventSet::Placement::kFollowThreads);
  for (GroupSpec& group : groups) {
    for (EventSpec& event : group.events) {
      event.attr.sample_period = 0;
      event.attr.freq = 0;
      event.attr.read_format = ReadField::kTimeEnabled | ReadField::kTimeRunning;
      event.attr.inherit = event.overrides.inherit.value_or(inherit);
    }
    PERFRIG_TRY(set.Add(group, target));
  }
  return CountingSession(std::move(set));
}

Result<std::vector<CountRow>> CountingSession::TakeCounts(Rows rows) {
  std::vector<CountRow> counts;
  size_t slot = 0;
  for (size_t index = 0; index < events().size(); ++index) {
    const SessionEvent& event = events()[index];
    if (event.instances.empty()) counts.push_back({index});
    taken_.resize(std::max(taken_.size(), slot + event.instances.size()));
    for (const EventInstance& instance : event.instances) {
      const Cpu cpu = rows == Rows::kPerCpu ? instance.cpu : Cpu::kNone;
      if (counts.empty() || counts.back().event != index || counts.back().cpu != cpu) {
        counts.push_back({index, cpu});
      }
      // Each CPU is multiplexed by itself, so each is scaled before they are added.
      counts.back().count +=
          PERFRIG_TRY(InContext(event.spec.name, TakeCount(instance.event, taken_[slot++])));
    }
  }
  return counts;
}

}  // namespace perfrig
