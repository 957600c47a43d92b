// PERF_EVENT_IOC_MODIFY_ATTRIBUTES.
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

DEFINE_SUITE(modify, "Changing a breakpoint in place", .on = kMock | kKernel,
             .needs = {"breakpoints"});

// The kernel compares the whole attr, and fills in this field by itself if it is zero.
Attr Modifiable(Attr attr) {
  attr.sample_max_stack = 1;
  return attr;
}

DEFINE_CASE(modify, moves_the_address_and_keeps_the_count) {
  TestEvent event =
      rig.OpenRing(Modifiable(Sampling(Stores(0), 1, SampleField::kAddr)), rig.self());
  rig.self().Store(1, 0);
  ASSERT_EQ(event.TryModify(Modifiable(Sampling(Stores(1), 1, SampleField::kAddr))), kAccepted);
  rig.self().Store(4, 0);
  rig.self().Store(1, 1);
  EXPECT_EQ(Each(event.Samples(), &Sample::addr), (std::vector{WatchedWord(0), WatchedWord(1)}));
  EXPECT_EQ(event.Count(), 2);
}

DEFINE_CASE(modify, changes_the_type_and_the_length) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Modifiable(Stores()), task);
  ASSERT_EQ(event.TryModify(Modifiable(Breakpoint(kBreakOnRead | kBreakOnWrite, WatchedWord(), 2))),
            kAccepted);
  task.Load(10);
  task.StoreAcross(WatchedWord(), 8);
  EXPECT_EQ(event.Count(), 12);
}

DEFINE_CASE(modify, switches_the_event_off_and_on) {
  const TestEvent event = rig.Open(Modifiable(Stores()), rig.self());
  ASSERT_EQ(event.TryModify(Modifiable(With(Stores(), {"disabled"}))), kAccepted);
  rig.self().Store(1);
  ASSERT_EQ(event.TryModify(Modifiable(Stores())), kAccepted);
  rig.self().Store(2);
  EXPECT_EQ(event.Count(), 2);
}

DEFINE_CASE(modify, reaches_heirs_old_and_new, .needs = {"abi.sigtrap"}) {
  const Founder founder(rig);
  const TestEvent event = rig.Open(Modifiable(With(Stores(0), {"inherit"})), founder.task);
  Task& earlier = founder.task.Fork();
  const Attr moved = With(Breakpoint(kBreakOnRead | kBreakOnWrite, WatchedWord(1), 2), {"inherit"});
  ASSERT_EQ(event.TryModify(Modifiable(moved)), kAccepted);
  for (Task* child : {&earlier, &founder.task.Fork()}) {
    child->Store(100, 0);
    child->Load(10, 1);
    child->StoreAcross(WatchedWord(1), 8);
  }
  EXPECT_EQ(event.Count(), 24);
}

DEFINE_CASE(modify, refusal_leaves_the_breakpoint_as_it_was) {
  const TestEvent event = rig.Open(Modifiable(Stores(0)), rig.self());
  EXPECT_EQ(event.TryModify(Modifiable(Breakpoint(kBreakOnWrite, WatchedWord(1), 9))), EINVAL);
  EXPECT_EQ(event.TryModify(Modifiable(Sampling(Stores(1), 5))), EINVAL);
  rig.self().Store(3, 0);
  rig.self().Store(5, 1);
  EXPECT_EQ(event.Count(), 3);
}

DEFINE_CASE(modify, is_only_for_breakpoints) {
  EXPECT_EQ(rig.Open(Dummy(), rig.self()).TryModify(Dummy()), EOPNOTSUPP);
  EXPECT_EQ(rig.Open(Dummy(), rig.self()).TryModify(Stores()), EINVAL);
}

}  // namespace
}  // namespace perfrig
