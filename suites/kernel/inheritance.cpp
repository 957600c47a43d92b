// Events in a task's children, and across exec.
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;

DEFINE_SUITE(inherit, "Events that pass to new tasks", .on = kMock | kKernel,
             .needs = {"breakpoints"});

DEFINE_CASE(inherit, happens_only_when_asked) {
  Task& task = rig.Spawn();
  const TestEvent plain = rig.Open(Stores(), task);
  const TestEvent inherited = rig.Open(InheritedStores(1), task);
  for (const int word : {0, 1}) {
    task.Fork().Store(1, word);
    task.StartThread().Store(2, word);
    task.Store(4, word);
  }
  EXPECT_EQ(plain.Count(), 4);
  EXPECT_EQ(inherited.Count(), 7);
}

DEFINE_CASE(inherit, skips_tasks_that_already_exist) {
  Task& task = rig.Spawn();
  Task& earlier = task.Fork();
  const TestEvent event = rig.Open(InheritedStores(), task);
  earlier.Store(3);
  EXPECT_EQ(event.Count(), 0);
}

DEFINE_CASE(inherit, child_starts_from_zero) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(InheritedStores(), task);
  task.Store(5);
  task.Fork().Exit();
  EXPECT_EQ(event.Count(), 5);
}

DEFINE_CASE(inherit, sums_the_living_and_the_dead_of_every_generation) {
  const Founder founder(rig);
  const TestEvent event = rig.Open(InheritedStores(), founder.task);
  Task& child = founder.task.Fork();
  Task& second_child = founder.task.Fork();
  Task& grandchild = child.Fork();
  child.Store(1);
  second_child.Store(2);
  grandchild.Store(4);
  EXPECT_EQ(event.Count(), 7);
  child.Exit();
  second_child.Exit();
  EXPECT_EQ(event.Count(), 7);
  grandchild.Store(8);
  grandchild.Exit();
  EXPECT_EQ(event.Count(), 15);
}

DEFINE_CASE(inherit, children_count_on_after_the_first_task_exits) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(InheritedStores(), task);
  Task& child = task.Fork();
  task.Store(1);
  task.Exit();
  child.Store(2);
  child.Fork().Store(4);
  EXPECT_EQ(event.Count(), 7);
}

DEFINE_CASE(inherit, pinned_event_passes_on) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(With(InheritedStores(), {"pinned"}), task);
  task.Fork().Store(3);
  EXPECT_EQ(event.Count(), 3);
}

DEFINE_CASE(inherit, child_keeps_the_cpu, .needs = {"cpus.two"}) {
  const Founder founder(rig);
  const TestEvent event = rig.Open(InheritedStores(), founder.target());
  Task& child = founder.task.Fork();
  child.Store(1);
  child.MoveTo(OtherCpu(rig));
  child.Store(2);
  EXPECT_EQ(event.Count(), 1);
}

DEFINE_CASE(inherit, child_takes_the_present_state_not_the_first) {
  const Founder founder(rig);
  const TestEvent switched_on = rig.Open(With(InheritedStores(), {"disabled"}), founder.task);
  const TestEvent switched_off = rig.Open(InheritedStores(), founder.task);
  switched_on.Enable();
  switched_off.Disable();
  founder.task.Fork().Store(3);
  EXPECT_EQ(switched_on.Count(), 3);
  EXPECT_EQ(switched_off.Count(), 0);
}

DEFINE_CASE(inherit, ioctls_reach_every_descendant) {
  const Founder founder(rig);
  const TestEvent event = rig.Open(InheritedStores(), founder.task);
  Task& child = founder.task.Fork();
  Task& grandchild = child.Fork();
  const auto work = [&](uint64_t times) {
    for (Task* task : {&child, &grandchild}) task->Store(times);
  };
  work(1);
  event.Reset();
  event.Disable();
  work(2);
  event.Enable();
  work(4);
  EXPECT_EQ(event.Count(), 8);
}

DEFINE_CASE(inherit, group_passes_on_whole) {
  const Founder founder(rig);
  const ReadFormat format = ReadField::kGroup | ReadField::kId;
  const TestEvent leader = rig.Open(Reading(InheritedStores(0), format), founder.task);
  const TestEvent sibling = rig.Open(InheritedStores(1), Target(founder.task).In(leader));
  // A member that came and went leaves no trace.
  rig.Open(Dummy({"inherit"}), Target(founder.task).In(leader)).Close();
  Task& child = founder.task.Fork();
  for (Task* task : {&founder.task, &child, &child.Fork()}) {
    task->Store(1, 0);
    task->Store(2, 1);
  }
  const CounterReading expected{.values = {{3, leader.Id()}, {6, sibling.Id()}}};
  EXPECT_EQ(leader.Read(), expected);
  child.Exit();
  EXPECT_EQ(leader.Read(), expected);
}

DEFINE_CASE(inherit, childs_leader_gates_its_group) {
  const Founder founder(rig);
  const TestEvent leader = rig.Open(Dummy({"inherit", "disabled"}), founder.task);
  const TestEvent sibling = rig.Open(InheritedStores(), Target(founder.task).In(leader));
  Task& child = founder.task.Fork();
  child.Store(1);
  leader.Enable();
  child.Store(2);
  sibling.Reset(IoctlScope::kGroup);
  child.Store(4);
  EXPECT_EQ(sibling.Count(), 4);
}

DEFINE_CASE(inherit, threads_alone_when_asked, .needs = {"abi.sigtrap"}) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(With(InheritedStores(), {"inherit_thread"}), task);
  task.Fork().Store(1);
  task.StartThread().Store(2);
  EXPECT_EQ(event.Count(), 2);
}

DEFINE_CASE(inherit, samples_go_to_the_parents_ring) {
  const Founder founder(rig);
  TestEvent event = rig.OpenRing(Sampling(InheritedStores(), 2, kIdentityFields), founder.target());
  Task& child = founder.task.Fork();
  Task& grandchild = child.Fork();
  for (Task* task : {&founder.task, &child, &grandchild}) task->Store(2);
  const auto samples = event.Take<Sample>(3);
  EXPECT_EQ(Each(samples, &Sample::tid),
            (std::vector{founder.task.tid(), child.tid(), grandchild.tid()}));
  EXPECT_EQ(Each(samples, &Sample::id), std::vector(3, event.Id()));
  EXPECT_EQ(Each(samples, &Sample::identifier), std::vector(3, event.Id()));
  EXPECT_EQ(samples[0].stream_id, event.Id());
  EXPECT_NE(samples[1].stream_id, event.Id());
  EXPECT_NE(samples[2].stream_id, samples[1].stream_id);
}

DEFINE_CASE(inherit, childs_loss_is_the_parents, .needs = {"abi.lost_count"}) {
  const Founder founder(rig);
  TestEvent event =
      rig.OpenRing(Reading(Sampling(InheritedStores(), 1), ReadField::kLost), founder.target());
  Task& child = founder.task.Fork();
  event.Pause(true);
  child.Store(3);
  event.Pause(false);
  child.Store(1);
  EXPECT_EQ(event.Read().values[0].lost, 3);
  EXPECT_EQ(event.TakeOne<LostRecord>().id, event.Id());
}

DEFINE_CASE(inherit, ring_needs_a_cpu) {
  EXPECT_EQ(rig.Open(InheritedStores(), rig.self()).TryMap({2 * PageSize()}), EINVAL);
}

DEFINE_CASE(inherit, exiting_child_reports_its_count) {
  const Founder founder(rig);
  TestEvent event = rig.OpenRing(With(InheritedStores(), {"inherit_stat"}), founder.target());
  Task& thread = founder.task.StartThread();
  founder.task.Store(2);
  thread.Store(5);
  thread.Exit();
  const auto record = event.TakeOne<ReadRecord>();
  EXPECT_EQ(record.pid, thread.pid());
  EXPECT_EQ(record.tid, thread.tid());
  EXPECT_EQ(record.reading.values[0].value, 5);
}

DEFINE_CASE(inherit, child_reports_its_count_when_exec_removes_it, .needs = {"abi.sigtrap"}) {
  const Founder founder(rig);
  const Attr attr = With(InheritedStores(), {"inherit_stat", "remove_on_exec", "sample_id_all"});
  TestEvent event =
      rig.OpenRing(Reading(Sampling(attr, 0, kTid), ReadField::kId), founder.target());
  TestEvent silent = rig.OpenRing(With(InheritedStores(1), {"remove_on_exec"}), founder.target());
  Task& child = founder.task.Fork();
  founder.task.Store(2);
  child.Store(5);
  child.Exec();
  const auto record = event.TakeOne<ReadRecord>();
  EXPECT_EQ(record.tid, child.tid());
  EXPECT_EQ(record.trailer.tid, child.tid());
  EXPECT_EQ(record.reading, (CounterReading{.values = {{5, event.Id()}}}));
  EXPECT_EQ(TypesOf(silent.Drain()), "");
}

DEFINE_CASE(inherit, heirs_sample_has_the_ids_that_were_opened, .needs = {"abi.inherited_read"}) {
  for (const ReadFormat format : {ReadFormat(ReadField::kId), ReadField::kId | ReadField::kGroup}) {
    const Founder founder(rig);
    TestEvent leader = rig.OpenRing(Reading(Sampling(InheritedStores(0), 1, kTid | kRead), format),
                                    founder.target());
    const TestEvent sibling = rig.Open(InheritedStores(1), founder.target().In(leader));
    founder.task.Store(5, 1);
    Task& child = founder.task.Fork();
    child.Store(3, 1);
    child.Store(1, 0);
    CounterReading expected{.values = {{1, leader.Id()}}};
    if (format.Has(ReadField::kGroup)) expected.values.push_back({3, sibling.Id()});
    EXPECT_EQ(leader.TakeOne<Sample>().read, expected);
  }
}

}  // namespace
}  // namespace perfrig
