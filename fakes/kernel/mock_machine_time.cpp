// The passing of virtual time, and what events count meanwhile.
#include <unistd.h>

#include <algorithm>

#include "fakes/kernel/breakpoints.h"
#include "fakes/kernel/mock_machine.h"
#include "fakes/kernel/overflow.h"

namespace perfrig {
namespace {

constexpr uint64_t kTicksPerSecond = 1'000'000'000 / kTickNanoseconds;
// What a page fault or a watched access costs, so that no two share a time.
constexpr uint64_t kTrapNanoseconds = 500;

using Wide = unsigned __int128;

uint64_t ClockAdvance(const MockEvent& event, uint64_t nanoseconds, const Faults& faults) {
  if (event.attr.config == PERF_COUNT_SW_CPU_CLOCK) {
    return faults.Has("cpu-clock-reads-zero") ? 0 : nanoseconds;
  }
  return faults.Has("task-clock-runs-fast") ? nanoseconds + nanoseconds / 8 : nanoseconds;
}

}  // namespace

// How far a piece of work has got.
struct MockMachine::Progress {
  // How much of it the event would count in all. Zero unless the event is counting it now.
  uint64_t Total(const MockEvent& event, const MockTask& running, const Faults& faults) const {
    const bool counts = &running == worker && event.source == EventSource::kHardware &&
                        !event.overflow.throttled && !event.Excludes(work.position.mode(), faults);
    return counts ? AmountCounted(event.binding, work) : 0;
  }
  // The part of `total` that falls in the first `nanoseconds`.
  uint64_t Share(uint64_t total, uint64_t nanoseconds) const {
    return static_cast<uint64_t>(Wide{total} * nanoseconds / work.nanoseconds);
  }
  // The time from here until `amount` more of `total` is done, or until the work ends.
  uint64_t TimeFor(uint64_t total, uint64_t amount) const {
    const Wide target = std::min<Wide>(Wide{Share(total, done)} + amount, total);
    const auto at = static_cast<uint64_t>((target * work.nanoseconds + total - 1) / total);
    return at - done;
  }

  const Work& work;
  const MockTask* worker;
  uint64_t done = 0;  // Nanoseconds.
};

void MockMachine::Add(MockEvent& event, uint64_t amount, MockTask& task, const Trigger& trigger) {
  const uint64_t per_tick = (sysctls_.max_sample_rate + kTicksPerSecond - 1) / kTicksPerSecond;
  AddToEvent(event, amount, At(task), trigger, per_tick);
  if (!event.enabled()) events_.Schedule(task);
}

void MockMachine::CountSoftware(MockTask& task, uint64_t config, Address address) {
  for (MockEvent* event : events_.Around(task)) {
    if (event->state == EventState::kActive && event->source == EventSource::kSoftware &&
        event->attr.config == config && !event->Excludes(task.position.mode(), faults_)) {
      // The fault is counted on entry, and its kind once the page is there.
      const bool mapped = address != Address{} && config != PERF_COUNT_SW_PAGE_FAULTS;
      Add(*event, 1, task, {address, mapped ? static_cast<uint64_t>(getpagesize()) : 0});
    }
  }
}

void MockMachine::PageFault(MockTask& task, Address address, bool major) {
  Wake(task);
  Wait(kTrapNanoseconds);
  CountSoftware(task, PERF_COUNT_SW_PAGE_FAULTS, address);
  CountSoftware(task, major ? PERF_COUNT_SW_PAGE_FAULTS_MAJ : PERF_COUNT_SW_PAGE_FAULTS_MIN,
                address);
}

void MockMachine::Access(MockTask& task, const MemoryAccess& access) {
  Wake(task);
  Wait(kTrapNanoseconds);
  for (MockEvent* event : events_.Around(task)) {
    if (event->state == EventState::kActive && event->source == EventSource::kBreakpoint &&
        BreakpointCatches(event->attr, access) && !event->Excludes(task.position.mode(), faults_)) {
      Add(*event, 1, task, {Address{event->attr.config1}, static_cast<uint64_t>(getpagesize())});
    }
  }
}

void MockMachine::Execute(MockTask& task, const Work& work) {
  Wake(task);
  task.position = work.position;
  Pass(work, &task);
}

void MockMachine::Wait(uint64_t nanoseconds) { Pass({.nanoseconds = nanoseconds}, nullptr); }

void MockMachine::Pass(const Work& work, const MockTask* worker) {
  for (Progress progress{work, worker}; progress.done < work.nanoseconds;) {
    const uint64_t step = NextStop(progress);
    now_ += step;
    for (Processor& processor : processors_) Charge(processor.current(), progress, step);
    progress.done += step;
    if (now_ % kTickNanoseconds == 0) Tick();
  }
}

// The time until the next tick or overflow, or the end of the work.
uint64_t MockMachine::NextStop(const Progress& progress) {
  uint64_t step = std::min(progress.work.nanoseconds - progress.done,
                           kTickNanoseconds - now_ % kTickNanoseconds);
  for (Processor& processor : processors_) {
    for (const MockEvent* event : events_.Around(processor.current())) {
      if (event->state != EventState::kActive || !event->sampling()) continue;
      if (event->source == EventSource::kClock && !event->overflow.throttled) {
        step = std::min(step, event->overflow.left);
      } else if (const uint64_t total = progress.Total(*event, processor.current(), faults_)) {
        step = std::min(step, progress.TimeFor(total, event->overflow.left));
      }
    }
  }
  return std::max<uint64_t>(step, 1);
}

void MockMachine::Charge(MockTask& running, const Progress& progress, uint64_t nanoseconds) {
  running.cpu_time += nanoseconds;
  std::vector<MockEvent*> active;
  for (MockEvent* event : events_.Around(running)) {
    if ((event->enabled() && event->head().enabled()) || faults_.Has("time-runs-while-disabled")) {
      event->own.enabled += nanoseconds;
    }
    if (event->state == EventState::kInactive && event->head().enabled() &&
        faults_.Has("multiplexing-unscaled") && event->source == EventSource::kHardware) {
      event->own.running += nanoseconds;
    }
    if (event->state != EventState::kActive) continue;
    event->own.running += nanoseconds;
    // Counters first, so that a sample which reads them finds them up to date.
    active.insert(event->sampling() ? active.end() : active.begin(), event);
  }
  for (MockEvent* event : active) {
    if (event->source == EventSource::kClock) {
      Add(*event, ClockAdvance(*event, nanoseconds, faults_), running, {});
    } else if (const uint64_t total = progress.Total(*event, running, faults_)) {
      const uint64_t amount =
          progress.Share(total, progress.done + nanoseconds) - progress.Share(total, progress.done);
      Add(*event, amount, running, {.work = &progress.work});
    }
  }
}

void MockMachine::Tick() {
  for (MockEvent* event : events_.Where([](const MockEvent& any) { return any.sampling(); })) {
    event->overflow.this_tick = 0;
  }
  for (Processor& processor : processors_) {
    MockTask& running = processor.current();
    for (MockEvent* event : events_.Watching(running)) Unthrottle(*event, At(running));
    events_.Rotate(running);
  }
}

}  // namespace perfrig
