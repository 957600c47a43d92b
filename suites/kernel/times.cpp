// time_enabled and time_running. All events of a sleeping task stand still at the same moment, so
// a plain event beside the one under test gives the exact answer. clocks.cpp checks its rate.
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

DEFINE_SUITE(times, "The times that an event was enabled and running", .on = kMock | kKernel);

Attr Timed(FlagNames flags = {}) { return Reading(Dummy(flags), kTimes); }

Numbers TimesOf(const TestEvent& event) {
  const CounterReading reading = event.Read();
  return {reading.time_enabled, reading.time_running};
}

// A task, and the time that it runs for in each step.
class Stopwatch {
 public:
  Stopwatch(KernelRig& rig, Task& watched) : task(watched), reference_(rig.Open(Timed(), task)) {}

  // The time since the last lap, after some work.
  uint64_t Lap() {
    task.SystemCall(10);
    const uint64_t start = std::exchange(last_, reference_.Read().time_enabled);
    EXPECT_GT(last_, start) << "no time has passed";
    return last_ - start;
  }

  Task& task;

 private:
  TestEvent reference_;
  uint64_t last_ = 0;
};

DEFINE_CASE(times, stand_still_while_the_task_sleeps) {
  Stopwatch watch(rig, rig.Spawn());
  const TestEvent event = rig.Open(Timed(), watch.task);
  rig.self().Nap(1);
  EXPECT_EQ(TimesOf(event), (Numbers{0, 0}));
  const uint64_t ran = watch.Lap();
  rig.self().Nap(1);
  EXPECT_EQ(TimesOf(event), (Numbers{ran, ran}));
}

DEFINE_CASE(times, start_when_the_event_is_opened) {
  Stopwatch watch(rig, rig.Spawn());
  watch.Lap();
  const TestEvent event = rig.Open(Timed(), watch.task);
  const uint64_t ran = watch.Lap();
  EXPECT_EQ(TimesOf(event), (Numbers{ran, ran}));
}

DEFINE_CASE(times, add_up_only_while_enabled) {
  Stopwatch watch(rig, rig.Spawn());
  const TestEvent event = rig.Open(Timed({"disabled"}), watch.task);
  uint64_t enabled = 0;
  for (int round = 0; round < 2; ++round) {
    watch.Lap();
    event.Enable();
    enabled += watch.Lap();
    event.Disable();
  }
  watch.Lap();
  EXPECT_EQ(TimesOf(event), (Numbers{enabled, enabled}));
}

DEFINE_CASE(times, survive_a_reset) {
  Stopwatch watch(rig, rig.Spawn());
  const TestEvent event = rig.Open(Timed(), watch.task);
  const uint64_t ran = watch.Lap();
  event.Reset();
  EXPECT_EQ(TimesOf(event), (Numbers{ran, ran}));
}

DEFINE_CASE(times, running_leaves_out_other_cpus, .needs = {"cpus.two"}) {
  Stopwatch watch(rig, rig.SpawnOn(OtherCpu(rig)));
  const TestEvent here = rig.Open(Timed(), {watch.task, OtherCpu(rig)});
  const TestEvent there = rig.Open(Timed(), {watch.task, SomeCpu(rig)});
  uint64_t total = watch.Lap();
  EXPECT_EQ(TimesOf(there), (Numbers{total, 0}));
  watch.task.MoveTo(SomeCpu(rig));
  total += watch.Lap();
  EXPECT_EQ(TimesOf(here)[0], total);
  EXPECT_EQ(TimesOf(here)[1] + TimesOf(there)[1], total);
  EXPECT_GT(TimesOf(there)[1], 0);
}

DEFINE_CASE(times, sibling_stops_with_its_leader) {
  Stopwatch watch(rig, rig.Spawn());
  const TestEvent leader = rig.Open(Timed({"disabled"}), watch.task);
  const TestEvent sibling = rig.Open(Timed(), Target(watch.task).In(leader));
  watch.Lap();
  leader.Enable();
  const uint64_t ran = watch.Lap();
  leader.Disable();
  watch.Lap();
  EXPECT_EQ(TimesOf(sibling), (Numbers{ran, ran}));
}

DEFINE_CASE(times, group_reading_has_the_leaders) {
  Stopwatch watch(rig, rig.Spawn());
  const TestEvent leader = rig.Open(Timed(), watch.task);
  uint64_t ran = watch.Lap();
  const TestEvent late =
      rig.Open(Reading(Dummy(), kTimes | ReadField::kGroup), Target(watch.task).In(leader));
  ran += watch.Lap();
  EXPECT_EQ(TimesOf(late), (Numbers{ran, ran}));
}

DEFINE_CASE(times, begin_at_exec_when_enabled_by_it) {
  Stopwatch watch(rig, rig.Spawn());
  const TestEvent event = rig.Open(Timed({"disabled", "enable_on_exec"}), watch.task);
  watch.Lap();
  watch.task.Exec();
  const uint64_t around_exec = watch.Lap();
  const Numbers times = TimesOf(event);
  EXPECT_GT(times[0], 0);
  EXPECT_LT(times[0], around_exec);
  EXPECT_EQ(times[1], times[0]);
}

DEFINE_CASE(times, move_between_reads_by_the_task_itself) {
  for (const ReadFormat format : {kTimes, kTimes | ReadField::kGroup}) {
    const TestEvent event = rig.Open(Reading(Dummy(), format), rig.self());
    Numbers previous = TimesOf(event);
    for (int round = 0; round < 3; ++round) {
      rig.self().SystemCall(10);
      const Numbers times = TimesOf(event);
      EXPECT_GT(times[0], previous[0]);
      EXPECT_GT(times[1], previous[1]);
      previous = times;
    }
  }
}

DEFINE_CASE(times, include_the_moment_of_disabling) {
  const TestEvent event = rig.Open(Timed(), rig.self());
  const Numbers before = TimesOf(event);
  rig.self().SystemCall(10);
  event.Disable();
  const Numbers stopped = TimesOf(event);
  rig.self().SystemCall(10);
  EXPECT_GT(stopped[0], before[0]);
  EXPECT_EQ(TimesOf(event), stopped);
}

DEFINE_CASE(times, leave_out_what_the_caller_did_while_disabled) {
  const TestEvent keeps_time_running = rig.Open(Timed(), rig.self());
  const TestEvent event = rig.Open(Timed({"disabled"}), rig.self());
  rig.self().SystemCall(2000);
  const uint64_t wall = rig.Now(CLOCK_MONOTONIC).value();
  event.Enable();
  const uint64_t enabled = TimesOf(event)[0];
  const uint64_t elapsed = rig.Now(CLOCK_MONOTONIC).value() - wall;
  EXPECT_LE(enabled, elapsed + elapsed / 10);
}

DEFINE_CASE(times, stop_when_the_task_exits) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Timed(), task);
  task.Exit();
  const Numbers at_exit = TimesOf(event);
  rig.self().Nap(1);
  EXPECT_GT(at_exit[0], 0);
  EXPECT_EQ(TimesOf(event), at_exit);
}

// The child works on the event's CPU and then off it, so that its two times differ.
void CheckChildTimes(KernelRig& rig, ReadFormat format) {
  const Founder founder(rig);
  const TestEvent event = rig.Open(Reading(Dummy({"inherit"}), format), founder.target());
  Task& child = founder.task.Fork();
  const Numbers before = TimesOf(event);
  const TestEvent reference = rig.Open(Timed(), {child, founder.cpu});
  const auto expect_sum = [&] {
    const Numbers added = TimesOf(reference);
    EXPECT_EQ(TimesOf(event), (Numbers{before[0] + added[0], before[1] + added[1]}));
  };
  child.SystemCall(10);
  child.MoveTo(OtherCpu(rig));
  expect_sum();
  child.MoveTo(founder.cpu);
  child.Exit();
  expect_sum();
}

DEFINE_CASE(times, include_a_childs) { CheckChildTimes(rig, kTimes); }

DEFINE_CASE(times, include_a_childs_in_a_group_reading) {
  CheckChildTimes(rig, kTimes | ReadField::kGroup);
}

DEFINE_CASE(times, include_a_childs_last_moments_on_another_cpu, .needs = {"cpus.two"}) {
  const Founder founder(rig);
  const TestEvent here = rig.Open(Timed({"inherit"}), founder.target());
  const TestEvent there = rig.Open(Timed({"inherit"}), {founder.task, OtherCpu(rig)});
  founder.task.Fork().Exit();
  if (TimesOf(there)[0] < TimesOf(here)[0])
    FAIL() << "the event on the other CPU lost enabled time";
  EXPECT_EQ(TimesOf(there), (Numbers{TimesOf(here)[0], 0}));
}

DEFINE_CASE(times, move_for_the_callers_event_on_another_cpu, .needs = {"cpus.two"}) {
  rig.self().MoveTo(OtherCpu(rig));
  const TestEvent event = rig.Open(Timed(), {rig.self(), SomeCpu(rig)});
  uint64_t previous = 0;
  for (int round = 0; round < 5; ++round) {
    const Numbers times = TimesOf(event);
    EXPECT_GT(times[0], previous);
    EXPECT_EQ(times[1], 0);
    previous = times[0];
  }
}

}  // namespace
}  // namespace perfrig
