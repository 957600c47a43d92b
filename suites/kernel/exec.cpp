// What exec does to a task's events.
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

DEFINE_SUITE(exec, "Events across exec", .on = kMock | kKernel, .needs = {"breakpoints"});

// Stores once to each of three words, execs, and stores twice.
void WorkAroundExec(Task& task) {
  for (const int word : {0, 1, 2}) task.Store(1, word);
  task.Exec();
  for (const int word : {0, 1, 2}) task.Store(2, word);
}

Attr Waiting(FlagNames flags = {}, int word = 0) {
  return With(With(Stores(word), {"disabled", "enable_on_exec"}), flags);
}

DEFINE_CASE(exec, leaves_plain_events_as_they_are) {
  Task& task = rig.Spawn();
  const TestEvent enabled = rig.Open(Stores(), task);
  const TestEvent disabled = rig.Open(With(Stores(), {"disabled"}), task);
  WorkAroundExec(task);
  EXPECT_EQ(enabled.Count(), 3);
  EXPECT_EQ(disabled.Count(), 0);
}

DEFINE_CASE(exec, enables_every_event_that_asks) {
  Task& task = rig.Spawn();
  const TestEvent flexible = rig.Open(Waiting(), task);
  const TestEvent pinned = rig.Open(Waiting({"pinned"}, 1), task);
  WorkAroundExec(task);
  EXPECT_EQ(flexible.Count(), 2);
  EXPECT_EQ(pinned.Count(), 2);
}

DEFINE_CASE(exec, enables_at_once) {
  Task& task = rig.Spawn();
  const FlagNames waiting = {"disabled", "enable_on_exec"};
  const TestEvent event = rig.Open(Reading(Dummy(waiting), kTimes), task);
  TestEvent names = rig.OpenRing(With(Dummy(waiting), {"comm"}), task);
  const TestEvent last = rig.Open(Dummy({"disabled"}), task);
  task.Exec();
  EXPECT_EQ(names.TakeOne<CommRecord>().comm, kExecutedName);
  const CounterReading reading = event.Read();
  EXPECT_EQ(reading.time_running, reading.time_enabled);
}

DEFINE_CASE(exec, enables_only_the_first_time) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Waiting(), task);
  WorkAroundExec(task);
  event.Disable();
  WorkAroundExec(task);
  EXPECT_EQ(event.Count(), 2);
}

DEFINE_CASE(exec, enables_a_group_through_its_leader) {
  Task& task = rig.Spawn();
  const TestEvent leader = rig.Open(Dummy({"disabled", "enable_on_exec"}), task);
  const TestEvent sibling = rig.Open(Stores(), Target(task).In(leader));
  const TestEvent waiting_sibling = rig.Open(Waiting({}, 1), Target(task).In(leader));
  WorkAroundExec(task);
  EXPECT_EQ(sibling.Count(), 2);
  EXPECT_EQ(waiting_sibling.Count(), 2);
}

DEFINE_CASE(exec, enables_in_the_child_and_not_its_parent) {
  rig.self().MoveTo(SomeCpu(rig));
  const TestEvent event = rig.Open(Waiting({"inherit"}), rig.self());
  Task& child = rig.Spawn();
  WorkAroundExec(child);
  for (int turn = 0; turn < 3; ++turn) {
    rig.self().Store(100);
    child.Store(10);
  }
  EXPECT_EQ(event.Count(), 32);
}

DEFINE_CASE(exec, enabled_event_passes_to_later_children) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Waiting({"inherit"}), task);
  task.Exec();
  task.Fork().Store(3);
  EXPECT_EQ(event.Count(), 3);
}

DEFINE_CASE(exec, removes_only_those_that_ask, .needs = {"abi.sigtrap"}) {
  Task& task = rig.Spawn();
  const TestEvent removed = rig.Open(With(Stores(), {"remove_on_exec"}), task);
  const TestEvent kept = rig.Open(Stores(1), task);
  const TestEvent also_removed = rig.Open(With(Stores(2), {"remove_on_exec"}), task);
  WorkAroundExec(task);
  EXPECT_EQ(removed.Count(), 1);
  EXPECT_EQ(kept.Count(), 3);
  EXPECT_EQ(also_removed.Count(), 1);
}

DEFINE_CASE(exec, removal_is_for_good, .needs = {"abi.sigtrap"}) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.OpenRing(With(Stores(), {"remove_on_exec"}), task);
  task.Exec();
  event.Enable();
  task.Store(3);
  EXPECT_EQ(event.Count(), 0);
  EXPECT_EQ(event.Poll(), POLLHUP);
}

DEFINE_CASE(exec, removes_from_the_child_and_not_its_parent, .needs = {"abi.sigtrap"}) {
  const Founder founder(rig);
  const TestEvent event = rig.Open(With(Stores(), {"inherit", "remove_on_exec"}), founder.task);
  WorkAroundExec(founder.task.Fork());
  founder.task.Store(10);
  EXPECT_EQ(event.Count(), 11);
}

DEFINE_CASE(exec, child_that_was_enabled_passes_that_on) {
  const Founder founder(rig);
  const TestEvent event = rig.Open(Waiting({"inherit"}), founder.task);
  Task& child = founder.task.Fork();
  child.Exec();
  child.Fork().Store(3);
  founder.task.Fork().Store(5);
  EXPECT_EQ(event.Count(), 3);
}

}  // namespace
}  // namespace perfrig
