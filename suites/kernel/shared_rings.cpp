// PERF_EVENT_IOC_SET_OUTPUT.
#include "harness/core/base/file_descriptor.h"
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;

DEFINE_SUITE(output, "Sending records to another event's ring", .on = kMock | kKernel,
             .needs = {"breakpoints"});

Attr Tagged(int word) { return Sampling(Stores(word), 1, kId); }

DEFINE_CASE(output, records_interleave_in_order) {
  Task& task = rig.Spawn();
  TestEvent owner = rig.OpenRing(Tagged(0), task);
  const TestEvent guest = rig.Open(Tagged(1), task);
  ASSERT_EQ(guest.TrySetOutput(owner.fd()), kAccepted);
  for (const int word : {1, 0, 1}) task.Store(1, word);
  EXPECT_EQ(Each(owner.Samples(), &Sample::id), (std::vector{guest.Id(), owner.Id(), guest.Id()}));
}

DEFINE_CASE(output, can_be_moved_and_stopped) {
  Task& task = rig.Spawn();
  TestEvent first = rig.OpenRing(Tagged(0), task);
  TestEvent second = rig.OpenRing(Sampling(Dummy(), 1, kId), task);
  const TestEvent guest = rig.Open(Tagged(1), task);
  uint64_t stores = 1;
  for (const EventFd owner : {first.fd(), second.fd(), EventFd::kNone}) {
    ASSERT_EQ(guest.TrySetOutput(owner), kAccepted);
    task.Store(stores++, 1);
  }
  EXPECT_EQ(first.Samples().size(), 1);
  EXPECT_EQ(second.Samples().size(), 2);
}

DEFINE_CASE(output, tasks_share_a_ring_on_one_cpu) {
  const Cpu cpu = SomeCpu(rig);
  Task& other = rig.SpawnOn(cpu);
  TestEvent owner = rig.OpenRing(Tagged(0), {rig.SpawnOn(cpu), cpu});
  const TestEvent guest = rig.Open(Tagged(0), {other, cpu});
  ASSERT_EQ(guest.TrySetOutput(owner.fd()), kAccepted);
  other.Store(1);
  EXPECT_EQ(owner.TakeOne<Sample>().id, guest.Id());
}

DEFINE_CASE(output, ends_with_the_owners_mapping) {
  TestEvent owner = rig.OpenRing(Tagged(0), rig.self());
  const TestEvent guest = rig.Open(Tagged(1), rig.self());
  ASSERT_EQ(guest.TrySetOutput(owner.fd()), kAccepted);
  EXPECT_EQ(guest.Poll(), 0);
  owner.Unmap();
  EXPECT_EQ(guest.Poll(), POLLHUP);
}

Errno TryRedirect(KernelRig& rig, const Attr& attr, const Target& target) {
  const TestEvent owner = rig.OpenRing(Dummy(), rig.self());
  return rig.Open(attr, target).TrySetOutput(owner.fd());
}

DEFINE_CASE(output, needs_the_same_task) {
  EXPECT_EQ(TryRedirect(rig, Dummy(), rig.Spawn()), EINVAL);
}

DEFINE_CASE(output, needs_the_same_cpu) {
  EXPECT_EQ(TryRedirect(rig, Dummy(), {rig.self(), SomeCpu(rig)}), EINVAL);
}

DEFINE_CASE(output, needs_the_same_clock) {
  EXPECT_EQ(TryRedirect(rig, OnClock(Dummy(), CLOCK_MONOTONIC), rig.self()), EINVAL);
}

DEFINE_CASE(output, needs_the_same_direction) {
  EXPECT_EQ(TryRedirect(rig, Dummy({"write_backward"}), rig.self()), EINVAL);
}

DEFINE_CASE(output, needs_a_ring_to_go_to) {
  const TestEvent owner = rig.Open(Dummy(), rig.self());
  EXPECT_EQ(rig.Open(Dummy(), rig.self()).TrySetOutput(owner.fd()), EINVAL);
}

DEFINE_CASE(output, cannot_leave_a_mapped_ring) {
  const TestEvent owner = rig.OpenRing(Dummy(), rig.self());
  const TestEvent mapped = rig.OpenRing(Dummy(), rig.self());
  EXPECT_EQ(mapped.TrySetOutput(owner.fd()), EINVAL);
  EXPECT_EQ(mapped.TrySetOutput(EventFd::kNone), EINVAL);
  EXPECT_EQ(mapped.TrySetOutput(mapped.fd()), EINVAL);
}

DEFINE_CASE(output, needs_an_event) {
  const Pipe pipe = ASSERT_OK(Pipe::Create());
  EXPECT_EQ(rig.Open(Dummy(), rig.self()).TrySetOutput(EventFd{pipe.read_end.get()}), EBADF);
}

}  // namespace
}  // namespace perfrig
