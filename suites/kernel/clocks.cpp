// cpu-clock and task-clock, against the scheduler's account of the same task.
//
// Time that a hypervisor or an interrupt takes can show in one clock and not the other. So a rate
// is measured in many short windows, and one undisturbed window proves it: a wrong rate has none.
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;
using enum SoftwareEvent;
using std::chrono::nanoseconds;

constexpr nanoseconds kWindow(2'000'000);
constexpr int kMostWindows = 200;

DEFINE_SUITE(cpu_clock, "The cpu-clock event", .on = kMock | kKernel, .needs = {"clock.cpu_time"});
DEFINE_SUITE(task_clock, "The task-clock event", .on = kMock | kKernel,
             .needs = {"clock.cpu_time"});

// `read` gives nanoseconds that should pass as the task's CPU time does.
void ExpectRateOfCpuTime(Task& task, const std::function<uint64_t()>& read) {
  constexpr double kTolerance = 0.03;
  double nearest = 0;
  for (int window = 0; window < kMostWindows && std::abs(nearest - 1) > kTolerance; ++window) {
    const uint64_t start = read();
    const uint64_t cpu_start = task.CpuTime();
    // Later windows are longer, for a slow machine's overhead to weigh less.
    task.Spin(kWindow * (1 + window / 20));
    const uint64_t counted = read() - start;
    const double rate = static_cast<double>(counted) / (task.CpuTime() - cpu_start);
    if (std::abs(rate - 1) < std::abs(nearest - 1)) nearest = rate;
  }
  EXPECT_NEAR(nearest, 1, kTolerance) << "nanoseconds counted for each one of CPU time";
}

void CountsTheCallersTime(KernelRig& rig, const Attr& clock) {
  const TestEvent event = rig.Open(clock, rig.self());
  ExpectRateOfCpuTime(rig.self(), [&] { return event.Count(); });
}

void CountsAnotherTasksTime(KernelRig& rig, const Attr& clock) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(clock, task);
  ExpectRateOfCpuTime(task, [&] { return event.Count(); });
}

void IsFreshInAGroupReading(KernelRig& rig, const Attr& clock) {
  const TestEvent leader = rig.Open(Reading(clock, ReadField::kGroup), rig.self());
  const TestEvent sibling = rig.Open(clock, Target(rig.self()).In(leader));
  Numbers previous = leader.Counts();
  for (int round = 0; round < 3; ++round) {
    rig.self().SystemCall(10);
    const Numbers counts = leader.Counts();
    EXPECT_GT(counts[0], previous[0]);
    EXPECT_GT(counts[1], previous[1]);
    previous = counts;
  }
}

void IsFreshInAnotherEventsSample(KernelRig& rig, const Attr& clock) {
  const TestEvent leader = rig.Open(clock, rig.self());
  const Target in_group = Target(rig.self()).In(leader);
  TestEvent faults =
      rig.OpenRing(Reading(Sampling(Software(kPageFaults), 1, kRead), ReadField::kGroup), in_group);
  const TestEvent sibling = rig.Open(clock, in_group);
  rig.self().TouchPages(20);
  faults.Disable();
  const auto samples = faults.Samples();
  ASSERT_GE(samples.size(), 20);
  const auto last = samples.end() - 1;
  for (const size_t member : {0, 2}) {
    EXPECT_GT(last->read.values[member].value, (last - 10)->read.values[member].value);
  }
}

void StandsStillWhileAsleepOrDisabled(KernelRig& rig, const Attr& clock) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(clock, task);
  task.SystemCall(10);
  const uint64_t counted = event.Count();
  rig.self().Nap(2);
  event.Disable();
  task.SystemCall(10);
  event.Enable();
  EXPECT_GT(counted, 0);
  EXPECT_EQ(event.Count(), counted);
}

void NeverExceedsTheWallClock(KernelRig& rig, const Attr& clock) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(clock, task);
  task.Spin(kWindow);
  rig.self().Nap(10);
  const uint64_t start = *rig.Now(CLOCK_MONOTONIC);
  const uint64_t before = event.Count();
  task.SystemCall(1);
  const uint64_t counted = event.Count() - before;
  EXPECT_LE(counted, (*rig.Now(CLOCK_MONOTONIC) - start) * 1.1);
}

void ResetsWhileRunning(KernelRig& rig, const Attr& clock) {
  const TestEvent event = rig.Open(clock, rig.self());
  rig.self().Spin(kWindow);
  const uint64_t start = *rig.Now(CLOCK_MONOTONIC);
  event.Reset();
  const uint64_t counted = event.Count();
  EXPECT_LE(counted, (*rig.Now(CLOCK_MONOTONIC) - start) * 1.1);
}

// Long enough for this kernel's timers to keep, and for its limit on the rate of samples.
uint64_t SamplingPeriod(KernelRig& rig) {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return std::max<uint64_t>({2'000'000, 5 * static_cast<uint64_t>(resolution.tv_nsec),
                             uint64_t{4'000'000'000} / rig.Sysctl("perf_event_max_sample_rate")});
}

// A late timer makes a gap longer and the next one shorter, but never makes samples more frequent.
// So there are never too many, and three right gaps in a row show that there are not too few.
bool KeepsPeriod(uint64_t period, TestEvent& event, Task& task) {
  const bool has_period = event.opened().attr().sample_type.Has(kPeriod);
  const uint64_t start = event.Count();
  uint64_t previous = start;
  uint64_t samples = 0;
  int in_a_row = 0;
  for (int burst = 0; burst < 5 && in_a_row < 3; ++burst) {
    task.Spin(nanoseconds(5 * period));
    for (const Sample& sample : event.Samples()) {
      const uint64_t gap = CountAt(sample) - previous;
      previous += gap;
      if (in_a_row < 3) in_a_row = gap > period * 0.85 && gap < period * 1.15 ? in_a_row + 1 : 0;
      EXPECT_EQ(has_period ? sample.period : period, period);
      ++samples;
    }
  }
  EXPECT_LE(samples, 2 + 1.25 * (event.Count() - start) / period);
  return in_a_row == 3;
}

// Tries longer and longer periods, until one is long beside the lateness of this machine's timers.
// Each divides a second.
void ExpectPeriodKept(KernelRig& rig, const std::function<TestEvent(Task&, uint64_t)>& open) {
  Task& task = rig.Spawn();
  for (const uint64_t period : {2'000'000, 8'000'000, 25'000'000, 125'000'000}) {
    if (period < SamplingPeriod(rig)) continue;
    TestEvent event = open(task, period);
    if (KeepsPeriod(period, event, task)) return;
  }
  ADD_FAILURE() << "at no period did three samples in a row come a period apart";
}

void SamplesAtItsPeriod(KernelRig& rig, const Attr& clock) {
  ExpectPeriodKept(rig, [&](Task& task, uint64_t period) {
    return rig.OpenRing(Sampling(clock, period, kRead | kPeriod), task);
  });
}

void SamplesAtItsFrequency(KernelRig& rig, const Attr& clock) {
  ExpectPeriodKept(rig, [&](Task& task, uint64_t period) {
    const uint64_t frequency = 1'000'000'000 / period;
    return rig.OpenRing(With(Sampling(clock, frequency, kRead | kPeriod), {"freq"}), task);
  });
}

void TakesANewPeriod(KernelRig& rig, const Attr& clock) {
  ExpectPeriodKept(rig, [&](Task& task, uint64_t period) {
    TestEvent event = rig.OpenRing(Sampling(clock, 10'000 * period, kRead), task);
    task.SystemCall(1);
    event.SetPeriod(period);
    return event;
  });
}

// If the period began anew at each wake-up, a burst shorter than it would never be sampled.
void KeepsItsPlaceInThePeriodAcrossSleeps(KernelRig& rig, const Attr& clock) {
  const uint64_t period = 2 * SamplingPeriod(rig);
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Sampling(clock, period), task);
  size_t samples = 0;
  size_t in_short_bursts = 0;
  for (int burst = 0; burst < 2000 && in_short_bursts < 2; ++burst) {
    const uint64_t start = event.Count();
    task.Spin(nanoseconds(period * 3 / 5));
    const size_t taken = event.Samples().size();
    samples += taken;
    if (event.Count() - start < period * 0.95) in_short_bursts += taken;
  }
  EXPECT_GE(in_short_bursts, 2);
  EXPECT_LE(samples, 2 + 1.25 * event.Count() / period);
}

// Spins until a reference event beside `event` has three samples.
std::vector<Seen<Sample>> SampleBesideReference(KernelRig& rig, const Attr& attr) {
  const uint64_t period = SamplingPeriod(rig);
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Sampling(attr, period, kIp), task);
  TestEvent reference = rig.OpenRing(Sampling(Software(SoftwareEvent{attr.config}), period), task);
  size_t seen = 0;
  for (int round = 0; seen < 3 && round < 1000; ++round) {
    task.Spin(nanoseconds(period));
    seen += reference.Samples().size();
  }
  EXPECT_GE(seen, 3);
  return event.Samples();
}

void SamplesNoExcludedMode(KernelRig& rig, const Attr& clock) {
  EXPECT_EQ(SampleBesideReference(rig, With(clock, {"exclude_user"})).size(), 0);
}

const bool kAddedCases = [] {
  const std::pair<const char*, void (*)(KernelRig&, const Attr&)> checks[] = {
      {"counts_the_callers_time", CountsTheCallersTime},
      {"counts_another_tasks_time", CountsAnotherTasksTime},
      {"is_fresh_in_a_group_reading", IsFreshInAGroupReading},
      {"is_fresh_in_another_events_sample", IsFreshInAnotherEventsSample},
      {"stands_still_while_asleep_or_disabled", StandsStillWhileAsleepOrDisabled},
      {"never_exceeds_the_wall_clock", NeverExceedsTheWallClock},
      {"resets_while_running", ResetsWhileRunning},
      {"samples_at_its_period", SamplesAtItsPeriod},
      {"keeps_its_place_in_the_period_across_sleeps", KeepsItsPlaceInThePeriodAcrossSleeps},
      {"samples_at_its_frequency", SamplesAtItsFrequency},
      {"takes_a_new_period", TakesANewPeriod},
      {"samples_no_excluded_mode", SamplesNoExcludedMode},
  };
  for (const auto& check : checks) {
    for (const SoftwareEvent clock : {kCpuClock, kTaskClock}) {
      AddCase(clock == kCpuClock ? "cpu_clock" : "task_clock", check.first, {},
              {__FILE__, __LINE__}, [=](KernelRig& rig) { check.second(rig, Software(clock)); });
    }
  }
  return true;
}();

DEFINE_CASE(task_clock, time_enabled_runs_at_the_same_rate) {
  const TestEvent event = rig.Open(Reading(Dummy(), kTimes), rig.self());
  ExpectRateOfCpuTime(rig.self(), [&] { return event.Read().time_enabled; });
}

DEFINE_CASE(task_clock, time_running_runs_at_the_same_rate) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Reading(Dummy(), kTimes), task);
  ExpectRateOfCpuTime(task, [&] { return event.Read().time_running; });
}

}  // namespace
}  // namespace perfrig
