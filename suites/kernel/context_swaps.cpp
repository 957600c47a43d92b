// When two tasks with the same inherited events follow each other on a CPU, Linux swaps their sets
// of events instead of switching them. None of that may show.
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;

DEFINE_SUITE(swap, "Related tasks that take turns on a CPU", .on = kMock | kKernel,
             .needs = {"breakpoints"});

DEFINE_CASE(swap, turns_on_one_cpu_lose_nothing) {
  rig.self().MoveTo(SomeCpu(rig));
  const TestEvent event = rig.Open(InheritedStores(), rig.self());
  Task& child = rig.Spawn();
  for (int turn = 0; turn < 10; ++turn) {
    child.Store(1);
    rig.self().Store(10);
  }
  child.Exit();
  rig.self().Store(100);
  EXPECT_EQ(event.Count(), 210);
}

DEFINE_CASE(swap, later_event_stays_with_its_task) {
  rig.self().MoveTo(SomeCpu(rig));
  const TestEvent shared = rig.Open(Dummy({"inherit"}), rig.self());
  Task& first = rig.Spawn();
  Task& second = rig.Spawn();
  const TestEvent on_first = rig.Open(Stores(), first);
  const TestEvent on_self = rig.Open(Stores(), rig.self());
  for (int turn = 0; turn < 5; ++turn) {
    first.Store(1);
    second.Store(10);
    rig.self().Store(100);
  }
  EXPECT_EQ(on_first.Count(), 5);
  EXPECT_EQ(on_self.Count(), 500);
}

DEFINE_CASE(swap, uninherited_event_stays_with_its_task) {
  rig.self().MoveTo(SomeCpu(rig));
  const TestEvent shared = rig.Open(Dummy({"inherit"}), rig.self());
  const TestEvent own = rig.Open(Stores(), rig.self());
  Task& child = rig.Spawn();
  for (int turn = 0; turn < 5; ++turn) {
    child.Store(1);
    rig.self().Store(10);
  }
  EXPECT_EQ(own.Count(), 50);
}

DEFINE_CASE(swap, sampled_count_is_the_threads_own, .needs = {"abi.inherited_read"}) {
  const Cpu cpu = SomeCpu(rig);
  rig.self().MoveTo(cpu);
  for (const ReadFormat format : {ReadFormat(), ReadFormat(ReadField::kGroup)}) {
    TestEvent event = rig.OpenRing(Reading(Sampling(InheritedStores(), 1, kTid | kRead), format),
                                   {rig.self(), cpu});
    Task& child = rig.Spawn();
    for (int turn = 0; turn < 2; ++turn) {
      child.Store(2);
      rig.self().Store(1);
    }
    child.Exit();
    rig.self().Store(1);
    EXPECT_EQ(Each(event.Samples(), CountAt), (Numbers{1, 2, 1, 3, 4, 2, 3}));
  }
}

// Leaves the founder's CPU to these two, so that each is followed by the other.
void Compete(KernelRig& rig, Task& first, Task& second) {
  rig.self().MoveTo(OtherCpu(rig));
  first.KeepRunning();
  second.KeepRunning();
}

DEFINE_CASE(swap, parent_keeps_what_it_was_given_after_the_fork, .needs = {"cpus.two"}) {
  Task& parent = rig.SpawnOn(SomeCpu(rig));
  const TestEvent shared = rig.Open(Dummy({"inherit"}), parent);
  Task& child = parent.Fork();
  const TestEvent later = rig.Open(Stores(), parent);
  Compete(rig, parent, child);
  for (int turn = 0; turn < 3; ++turn) {
    parent.Store(1);
    child.Store(10);
  }
  EXPECT_EQ(later.Count(), 3);
}

DEFINE_CASE(swap, siblings_with_different_events_keep_them, .needs = {"cpus.two"}) {
  Task& parent = rig.SpawnOn(SomeCpu(rig));
  const TestEvent shared = rig.Open(Dummy({"inherit"}), parent);
  // A parent that keeps running swaps with a new child and back again, and so keeps the originals.
  rig.self().MoveTo(OtherCpu(rig));
  parent.KeepRunning();
  Task& elder = parent.Fork();
  const TestEvent later = rig.Open(InheritedStores(), parent);
  Task& younger = parent.Fork();
  parent.Exit();
  Compete(rig, elder, younger);
  for (int turn = 0; turn < 3; ++turn) {
    elder.Store(10);
    younger.Store(1);
  }
  EXPECT_EQ(later.Count(), 3);
}

DEFINE_CASE(swap, siblings_keep_their_own_counts_when_asked, .needs = {"cpus.two", "abi.sigtrap"}) {
  const Founder founder(rig);
  TestEvent event =
      rig.OpenRing(With(InheritedStores(), {"inherit_stat", "remove_on_exec"}), founder.target());
  Task& parent = founder.task.Fork();
  Task& first = parent.Fork();
  Task& second = parent.Fork();
  Compete(rig, first, second);
  for (int turn = 0; turn < 3; ++turn) {
    first.Store(1);
    second.Store(10);
  }
  first.Exec();
  second.Exec();
  EXPECT_EQ(
      Each(event.Take<ReadRecord>(), [](const ReadRecord& r) { return r.reading.values[0].value; }),
      (Numbers{3, 30}));
}

DEFINE_CASE(swap, exec_ends_the_likeness, .needs = {"cpus.two", "abi.sigtrap"}) {
  const Founder founder(rig);
  const TestEvent shared = rig.Open(Dummy({"inherit"}), founder.task);
  for (const bool removing : {false, true}) {
    const TestEvent event =
        rig.Open(removing ? With(InheritedStores(), {"remove_on_exec"})
                          : With(InheritedStores(), {"disabled", "enable_on_exec"}),
                 founder.task);
    Task& parent = founder.task.Fork();
    Task& changed = parent.Fork();
    Task& unchanged = parent.Fork();
    changed.Exec();
    Compete(rig, changed, unchanged);
    for (int turn = 0; turn < 3; ++turn) {
      changed.Store(1);
      unchanged.Store(10);
    }
    EXPECT_EQ(event.Count(), removing ? 30 : 3);
    changed.Exit();
    unchanged.Exit();
  }
}

}  // namespace
}  // namespace perfrig
