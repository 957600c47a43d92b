#include "fakes/kernel/event_creation.h"

#include <algorithm>
#include <ctime>

#include "fakes/kernel/attr_checks.h"
#include "fakes/kernel/breakpoints.h"
#include "fakes/kernel/refusal.h"

namespace perfrig {
namespace {

constexpr uint64_t kSoftwareEvents = 12;
constexpr uint64_t kShortestTimerPeriod = 10'000;
constexpr size_t kLargestReading = 16 * 1024;

Result<void> CheckTarget(const MockEvent& event, const MockTask& caller,
                         const MockMachine& machine) {
  const bool real_cpu = Raw(event.cpu) >= 0 && Raw(event.cpu) < machine.hardware().cpus;
  if (!real_cpu && (event.task == nullptr || event.cpu != Cpu::kNone)) {
    return Refuse(EINVAL, "no such CPU");
  }
  if (event.attr.sigtrap && event.task == nullptr) return Refuse(EINVAL, "sigtrap needs a task");
  if (event.task != nullptr && event.task->user != caller.user && !caller.privileged &&
      !machine.faults().Has("foreign-task-allowed")) {
    return Refuse(EACCES, "the task is another user's");
  }
  return CheckAttrPermissions(event.attr, event.task == nullptr, caller, machine);
}

// A model has those that its tracefs gives an id. They never fire.
bool HasTracepoint(const HardwareModel& hardware, uint64_t id) {
  return std::ranges::any_of(hardware.files, [&](const auto& file) {
    return file.first.starts_with("/sys/kernel/tracing/events/") && file.first.ends_with("/id") &&
           file.second == std::to_string(id);
  });
}

Result<void> FindSource(MockEvent& event, const MockTask& caller, MockMachine& machine) {
  const Attr& attr = event.attr;
  if (attr.type == EventType::kTracepoint && HasTracepoint(machine.hardware(), attr.config)) {
    event.source = EventSource::kTracepoint;
    return {};
  }
  if (attr.type != EventType::kSoftware && attr.type != EventType::kBreakpoint) {
    event.source = EventSource::kHardware;
    event.binding = PERFRIG_TRY(BindToPmu(machine.hardware(), attr, event.cpu, machine.faults()));
    // On arm64 an event has to ask, with the "rdpmc" term.
    event.readable_by_user =
        machine.sysctls().user_reads &&
        (machine.hardware().architecture == Architecture::kX86 || (attr.config1 & 2) != 0);
    return {};
  }
  if (attr.sample_type.Has(SampleField::kBranchStack)) {
    return Refuse(EOPNOTSUPP, "only hardware records branches");
  }
  if (attr.type == EventType::kBreakpoint) {
    event.source = EventSource::kBreakpoint;
    PERFRIG_TRY(
        CheckBreakpointSlots(event, machine.events(), machine.hardware().cpus, machine.faults()));
    return CheckBreakpoint(attr, caller);
  }
  if (attr.config >= kSoftwareEvents) return Refuse(ENOENT, "no such software event");
  event.source =
      attr.config <= PERF_COUNT_SW_TASK_CLOCK ? EventSource::kClock : EventSource::kSoftware;
  return {};
}

Result<void> CheckClock(const MockEvent& event) {
  const clockid_t clock = event.attr.clockid;
  if (!event.attr.use_clockid || clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW)
    return {};
  if (clock != CLOCK_REALTIME && clock != CLOCK_BOOTTIME && clock != CLOCK_TAI) {
    return Refuse(EINVAL, "no such clock");
  }
  if (event.source == EventSource::kSoftware || event.source == EventSource::kClock) return {};
  return Refuse(EINVAL, "this clock cannot be read in an NMI");
}

Result<void> CheckOutputOptions(const Attr& attr, const PerfSysctls& sysctls) {
  if (attr.aux_output) return Refuse(EOPNOTSUPP, "no PMU has an AUX area");
  if (attr.aux_sample_size != 0) return Refuse(EINVAL, "no PMU has an AUX area");
  if (attr.sample_type.Has(SampleField::kCallchain) && attr.sample_max_stack > sysctls.max_stack) {
    return Refuse(EOVERFLOW, "deeper than perf_event_max_stack");
  }
  return CheckPeriod(attr, attr.sample_period, sysctls);
}

Result<void> CheckGroup(MockEvent& event, const Faults& faults) {
  MockEvent& leader = *event.leader;
  if (leader.leader != nullptr) return Refuse(EINVAL, "groups do not nest");
  if (leader.task != event.task || leader.cpu != event.cpu ||
      (event.task != nullptr && leader.attr.inherit != event.attr.inherit) ||
      !SameClock(leader.attr, event.attr, faults)) {
    return Refuse(EINVAL, "a group shares its target, inheritance and clock");
  }
  if (event.attr.pinned || event.attr.exclusive) {
    return Refuse(EINVAL, "only a leader can be pinned or exclusive");
  }
  std::vector<MockEvent*> members = leader.Group();
  members.push_back(&event);
  CounterPool pool;
  for (const MockEvent* member : members) {
    if (CounterReadingSize(member->attr.read_format, members.size()) > kLargestReading) {
      return Refuse(E2BIG, "the group is too large to read");
    }
    if (member->source != EventSource::kHardware || event.source != member->source) continue;
    if (member->binding.pmu != event.binding.pmu) return Refuse(EINVAL, "a group has one PMU");
    if (!pool.Take(member->binding) && !faults.Has("group-limit-unchecked")) {
      return Refuse(EINVAL, "the group needs too many counters");
    }
  }
  return {};
}

void StartFirstPeriod(MockEvent& event, const MockMachine& machine) {
  Attr& attr = event.attr;
  if (!event.sampling()) return;
  // A timer needs no feedback to keep a frequency.
  if (event.source == EventSource::kClock) {
    if (attr.freq) attr.sample_period = 1'000'000'000 / attr.sample_period;
    attr.sample_period = std::max(attr.sample_period, kShortestTimerPeriod);
    attr.freq = 0;
  }
  event.SetPeriod(attr.freq ? 1 : attr.sample_period, machine.faults());
  event.overflow.last_time = machine.now();
}

}  // namespace

Result<MockEvent> CreateEvent(const EventRequest& request, MockTask& caller, MockMachine& machine) {
  MockEvent event{.attr = request.attr,
                  .task = request.task,
                  .cpu = request.cpu,
                  .opener = &caller,
                  .state = request.attr.disabled ? EventState::kOff : EventState::kInactive,
                  .leader = request.leader};
  PERFRIG_TRY(CheckTarget(event, caller, machine));
  PERFRIG_TRY(FindSource(event, caller, machine));
  PERFRIG_TRY(CheckOutputOptions(event.attr, machine.sysctls()));
  PERFRIG_TRY(CheckClock(event));
  if (event.leader != nullptr) PERFRIG_TRY(CheckGroup(event, machine.faults()));
  StartFirstPeriod(event, machine);
  return event;
}

Result<void> RedirectOutput(MockEvent& event, const MockEvent* output, const Faults& faults) {
  if (event.mappings != 0) return Refuse(EINVAL, "the event has a ring of its own");
  if (output == nullptr) {
    event.ring = nullptr;
    return {};
  }
  if (output == &event || output->ring == nullptr) return Refuse(EINVAL, "no other ring is there");
  if (output->cpu != event.cpu || (event.cpu == Cpu::kNone && output->task != event.task)) {
    return Refuse(EINVAL, "a ring belongs to one CPU, or else to one task");
  }
  if (!SameClock(output->attr, event.attr, faults) ||
      output->attr.write_backward != event.attr.write_backward) {
    return Refuse(EINVAL, "a ring has one clock and one direction");
  }
  event.ring = output->ring;
  return {};
}

}  // namespace perfrig
