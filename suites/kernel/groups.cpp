// Events that are scheduled, controlled and read as one.
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

DEFINE_SUITE(group, "Groups of events", .on = kMock | kKernel, .needs = {"breakpoints"});

// Three watchpoints on three words. Any member can be read for all of them.
struct Trio {
  Trio(KernelRig& rig, Task& watched, FlagNames leader_flags = {}, FlagNames sibling_flags = {})
      : task(watched),
        leader(rig.Open(Member(0, leader_flags), task)),
        second(rig.Open(Member(1, sibling_flags), Target(task).In(leader))),
        third(rig.Open(Member(2, sibling_flags), Target(task).In(leader))) {}

  static Attr Member(int word, FlagNames flags) {
    return Reading(With(Stores(word), flags), ReadField::kGroup);
  }
  // Adds 1, 2 and 3 to those that are counting.
  void Work() {
    for (int word = 0; word < 3; ++word) task.Store(word + 1, word);
  }

  Task& task;
  TestEvent leader;
  TestEvent second;
  TestEvent third;
};

// The kernel takes one path for a task that is on a CPU, and another for one that is not.
bool AddForBothTasks(std::string_view name, void (*check)(KernelRig&, Task&),
                     int line = __builtin_LINE()) {
  AddCase("group", fmt::format("{}_in_a_sleeping_task", name), {}, {__FILE__, line},
          [check](KernelRig& rig) { check(rig, rig.Spawn()); });
  return AddCase("group", fmt::format("{}_in_the_caller", name), {}, {__FILE__, line},
                 [check](KernelRig& rig) { check(rig, rig.self()); });
}

void LeaderGatesAll(KernelRig& rig, Task& task) {
  Trio group(rig, task, {"disabled"});
  group.Work();
  EXPECT_EQ(group.leader.Counts(), (Numbers{0, 0, 0}));
  group.leader.Enable();
  group.Work();
  group.leader.Disable();
  group.Work();
  EXPECT_EQ(group.leader.Counts(), (Numbers{1, 2, 3}));
}

void SiblingStopsAlone(KernelRig& rig, Task& task) {
  Trio group(rig, task);
  group.second.Disable();
  group.Work();
  EXPECT_EQ(group.leader.Counts(), (Numbers{1, 0, 3}));
  group.second.Enable();
  group.Work();
  EXPECT_EQ(group.leader.Counts(), (Numbers{2, 2, 6}));
}

void SiblingWaitsForLeader(KernelRig& rig, Task& task) {
  Trio group(rig, task, {"disabled"}, {"disabled"});
  group.third.Enable();
  group.Work();
  EXPECT_EQ(group.leader.Counts(), (Numbers{0, 0, 0}));
  group.leader.Enable();
  group.Work();
  EXPECT_EQ(group.leader.Counts(), (Numbers{1, 0, 3}));
}

void GroupFlagEnablesAll(KernelRig& rig, Task& task) {
  Trio group(rig, task, {"disabled"}, {"disabled"});
  group.second.Enable(IoctlScope::kGroup);
  group.Work();
  EXPECT_EQ(group.leader.Counts(), (Numbers{1, 2, 3}));
}

void GroupFlagDisablesAll(KernelRig& rig, Task& task) {
  Trio group(rig, task);
  group.leader.Disable(IoctlScope::kGroup);
  group.leader.Enable();
  group.Work();
  EXPECT_EQ(group.leader.Counts(), (Numbers{1, 0, 0}));
}

void ResetTakesOneOrAll(KernelRig& rig, Task& task) {
  Trio group(rig, task);
  group.Work();
  group.leader.Reset();
  EXPECT_EQ(group.leader.Counts(), (Numbers{0, 2, 3}));
  group.Work();
  group.third.Reset(IoctlScope::kGroup);
  EXPECT_EQ(group.leader.Counts(), (Numbers{0, 0, 0}));
}

void ClosedSiblingLeaves(KernelRig& rig, Task& task) {
  Trio group(rig, task);
  group.Work();
  group.second.Close();
  group.Work();
  EXPECT_EQ(group.leader.Counts(), (Numbers{2, 6}));
  EXPECT_EQ(group.third.Counts(), (Numbers{2, 6}));
}

void OrphansGoOnAlone(KernelRig& rig, Task& task) {
  Trio group(rig, task);
  group.Work();
  group.leader.Close();
  // They are scheduled on their own from the task's next turn on a CPU.
  task.MoveTo(SomeCpu(rig));
  rig.SpawnOn(SomeCpu(rig)).Nap(1);
  group.Work();
  EXPECT_EQ(group.second.Counts(), Numbers{4});
  EXPECT_EQ(group.third.Counts(), Numbers{6});
}

const bool kAdded = AddForBothTasks("leader_gates_all", LeaderGatesAll) &&
                    AddForBothTasks("sibling_stops_alone", SiblingStopsAlone) &&
                    AddForBothTasks("sibling_waits_for_leader", SiblingWaitsForLeader) &&
                    AddForBothTasks("group_flag_enables_all", GroupFlagEnablesAll) &&
                    AddForBothTasks("group_flag_disables_all", GroupFlagDisablesAll) &&
                    AddForBothTasks("reset_takes_one_or_all", ResetTakesOneOrAll) &&
                    AddForBothTasks("closed_sibling_leaves", ClosedSiblingLeaves) &&
                    AddForBothTasks("orphans_go_on_alone", OrphansGoOnAlone);

DEFINE_CASE(group, any_member_reads_all_in_order) {
  Trio group(rig, rig.Spawn());
  group.Work();
  for (const TestEvent* member : {&group.leader, &group.second, &group.third}) {
    EXPECT_EQ(member->Counts(), (Numbers{1, 2, 3}));
  }
}

DEFINE_CASE(group, reading_shrinks_with_the_group) {
  Trio group(rig, rig.Spawn());
  group.second.Close();
  std::array<std::byte, 64> buffer{};
  EXPECT_EQ(ASSERT_OK(rig.kernel().Read(group.leader.fd(), buffer)), 24);
  EXPECT_EQ(ASSERT_OK(rig.kernel().Read(group.third.fd(), buffer)), 24);
}

DEFINE_CASE(group, kinds_of_event_mix, .needs = {"sw.page_faults"}) {
  Task& task = rig.Spawn();
  const TestEvent leader = rig.Open(Reading(Stores(), ReadField::kGroup), task);
  const TestEvent faults = rig.Open(Software(SoftwareEvent::kPageFaults), Target(task).In(leader));
  const TestEvent clock = rig.Open(Software(SoftwareEvent::kTaskClock), Target(task).In(leader));
  task.TouchPages(5);
  const uint64_t counted = faults.Count();
  task.Store(3);
  EXPECT_EQ(counted, 5);
  EXPECT_EQ(leader.Counts(), (Numbers{3, faults.Count(), clock.Count()}));
}

DEFINE_CASE(group, pinned_and_exclusive_leaders_count) {
  Task& task = rig.Spawn();
  const TestEvent flexible = rig.Open(Stores(), task);
  const TestEvent pinned = rig.Open(With(Stores(1), {"pinned"}), task);
  const TestEvent exclusive =
      rig.Open(With(Software(SoftwareEvent::kTaskClock), {"exclusive"}), task);
  task.Store(3, 0);
  task.Store(4, 1);
  EXPECT_EQ(flexible.Count(), 3);
  EXPECT_EQ(pinned.Count(), 4);
  EXPECT_GT(exclusive.Count(), 0);
}

DEFINE_CASE(group, pinned_event_stops_with_its_task) {
  rig.self().MoveTo(SomeCpu(rig));
  Task& task = rig.SpawnOn(SomeCpu(rig));
  const TestEvent pinned = rig.Open(With(Stores(), {"pinned"}), rig.self());
  rig.self().Store(2);
  task.Store(4);
  rig.self().Store(8);
  EXPECT_EQ(pinned.Count(), 10);
}

DEFINE_CASE(group, groups_do_not_nest) {
  const Trio group(rig, rig.self());
  EXPECT_EQ(rig.TryOpen(Dummy(), Target(rig.self()).In(group.second)), EINVAL);
}

DEFINE_CASE(group, members_share_a_task) {
  const TestEvent leader = rig.Open(Dummy(), rig.Spawn());
  EXPECT_EQ(rig.TryOpen(Dummy(), Target(rig.self()).In(leader)), EINVAL);
}

DEFINE_CASE(group, members_share_a_cpu) {
  const TestEvent leader = rig.Open(Dummy(), {rig.self(), SomeCpu(rig)});
  EXPECT_EQ(rig.TryOpen(Dummy(), Target(rig.self()).In(leader)), EINVAL);
  EXPECT_EQ(rig.TryOpen(Dummy(), Target(rig.self(), SomeCpu(rig)).In(leader)), kAccepted);
}

DEFINE_CASE(group, members_share_a_clock) {
  const TestEvent leader = rig.Open(OnClock(Dummy(), CLOCK_MONOTONIC), rig.self());
  const Target in_group = Target(rig.self()).In(leader);
  EXPECT_EQ(rig.TryOpen(Dummy(), in_group), EINVAL);
  EXPECT_EQ(rig.TryOpen(OnClock(Dummy(), CLOCK_MONOTONIC_RAW), in_group), EINVAL);
  EXPECT_EQ(rig.TryOpen(OnClock(Dummy(), CLOCK_MONOTONIC), in_group), kAccepted);
}

DEFINE_CASE(group, members_share_inheritance) {
  const TestEvent inherited = rig.Open(Dummy({"inherit"}), rig.self());
  const TestEvent plain = rig.Open(Dummy(), rig.self());
  EXPECT_EQ(rig.TryOpen(Dummy(), Target(rig.self()).In(inherited)), EINVAL);
  EXPECT_EQ(rig.TryOpen(Dummy({"inherit"}), Target(rig.self()).In(plain)), EINVAL);
}

DEFINE_CASE(group, only_a_leader_is_pinned_or_exclusive) {
  const TestEvent leader = rig.Open(Dummy({"pinned", "exclusive"}), rig.self());
  EXPECT_EQ(rig.TryOpen(Dummy({"pinned"}), Target(rig.self()).In(leader)), EINVAL);
  EXPECT_EQ(rig.TryOpen(Dummy({"exclusive"}), Target(rig.self()).In(leader)), EINVAL);
}

DEFINE_CASE(group, reading_of_any_member_is_limited_to_16_kib, .needs = {"abi.lost_count"}) {
  const ReadFormat widest = ReadField::kGroup | ReadField::kId | ReadField::kLost | kTimes;
  size_t most = 1;
  while (CounterReadingSize(widest, most + 1) <= 16 * 1024) ++most;
  Task& task = rig.Spawn();
  for (const size_t wide_member : {0, 1}) {
    std::vector<TestEvent> members;
    while (members.size() < most) {
      const Attr attr =
          Reading(Dummy({"disabled"}), members.size() == wide_member ? widest : ReadFormat());
      members.push_back(
          rig.Open(attr, members.empty() ? Target(task) : Target(task).In(members[0])));
    }
    EXPECT_EQ(members[wide_member].Counts().size(), most);
    EXPECT_EQ(rig.TryOpen(Dummy(), Target(task).In(members[0])), E2BIG) << "member " << wide_member;
  }
}

}  // namespace
}  // namespace perfrig
