#include "harness/subjects/pmu/test_core.h"

#include "harness/core/events/event_names.h"
#include "harness/core/events/event_parser.h"
#include "harness/core/record/open_fallbacks.h"

namespace perfrig {

using std::chrono::nanoseconds;
using namespace std::chrono_literals;

TestCore::TestCore(KernelRig& rig, const CoreType& type)
    : rig_(rig), type_(type), task_(rig.SpawnOn(type.cpu)) {}

Attr TestCore::Parse(std::string_view event) const {
  Attr attr = rig_.Parse(event, type_.cpu);
  if (rig_.version() < kArmExtendedTypesSince)
    attr = ByArmAlias(rig_.kernel(), attr).value_or(attr);
  attr.read_format = ReadField::kTimeEnabled | ReadField::kTimeRunning;
  // No guest runs here, and some PMUs refuse the bit.
  attr.exclude_guest = attr.precise_ip != 0;
  return attr;
}

Attr TestCore::ParseAlias(std::string_view alias, std::string_view modifiers) const {
  if (!type_.HasAlias(alias))
    throw Hindrance{fmt::format("sysfs lists no {} event", alias), ENOENT};
  return Parse(fmt::format("{}/{}/{}", type_.pmu->name(), alias, modifiers));
}

TestEvent TestCore::Open(const Attr& attr, const Target& target) const {
  Result<TestEvent> event = rig_.OpenIfAble(attr, target);
  if (event) return std::move(*event);
  const int error_number = event.error().error_number;
  throw Hindrance{
      fmt::format("the kernel refuses {} with {}", EventName(attr), Errno{error_number}.ToString()),
      error_number == EBUSY ? 0 : error_number};
}

TestEvent TestCore::OpenPinned(std::string_view event) const {
  Attr attr = Parse(event);
  attr.pinned = 1;
  return Open(attr);
}

TestEvent TestCore::OpenSampling(Attr attr, uint64_t period, SampleType fields) const {
  attr.sample_period = period;
  attr.sample_type = fields;
  attr.pinned = 1;
  TestEvent event = Open(attr);
  event.Map(8);
  return event;
}

// The leader is enabled from the start, because Arm's driver leaves a disabled one out when it
// checks that a group fits.
std::vector<TestEvent> TestCore::OpenGroup(std::string_view event, size_t size) const {
  const Attr attr = Parse(event);
  std::vector<TestEvent> group;
  group.push_back(Open(attr));
  while (group.size() < size) {
    try {
      group.push_back(Open(attr, Target(task_).In(group[0])));
    } catch (const Hindrance& refusal) {
      if (refusal.error_number == EINVAL || refusal.error_number == ENOSPC) break;
      throw;
    }
  }
  return group;
}

uint64_t TestCore::Count(const TestEvent& event, const Workload& workload,
                         uint64_t iterations) const {
  const uint64_t before = ReadUndisturbed(event).values[0].value;
  Run(workload, iterations);
  return ReadUndisturbed(event).values[0].value - before;
}

uint64_t TestCore::IterationsFor(const Workload& workload, nanoseconds time) const {
  for (uint64_t iterations = 1000;; iterations *= 4) {
    const uint64_t before = task_.CpuTime();
    Run(workload, iterations);
    const nanoseconds used(task_.CpuTime() - before);
    if (used >= 2ms) return iterations * time.count() / used.count();
  }
}

SamplingPlan TestCore::PlanSamples(const Workload& workload, uint64_t samples) const {
  // Slow interrupts make the kernel lower its limit, in guests to a few hundred a second.
  const nanoseconds interval = std::clamp<nanoseconds>(
      nanoseconds(4s) / rig_.Sysctl("perf_event_max_sample_rate"), 1ms, 10ms);
  const uint64_t iterations = IterationsFor(workload, interval);
  const uint64_t cycles = Count(OpenPinned("cycles:u"), workload, iterations);
  // Odd, so that samples do not fall in step with the loop.
  return {iterations * samples, std::max<uint64_t>(cycles, 1000) | 1};
}

CounterReading ReadUndisturbed(const TestEvent& event) {
  const Result<CounterReading> reading = event.opened().Read();
  if (!reading && reading.error().error_number == 0 && event.opened().attr().pinned) {
    throw Hindrance{"other users' pinned events hold the counters"};
  }
  if (!event.opened().attr().pinned && reading && reading->time_running < reading->time_enabled) {
    throw Hindrance{"other users' events compete for the counters"};
  }
  return Require("read a counter", reading);
}

std::vector<Seen<Sample>> EverySample(TestEvent& event) {
  ReadUndisturbed(event);
  const std::vector<Record> records = event.Drain();
  if (!Only<ThrottleRecord>(records).empty()) {
    throw Hindrance{"the kernel throttles sampling, as kernel.perf_event_max_sample_rate is low"};
  }
  return Only<Sample>(records);
}

}  // namespace perfrig
