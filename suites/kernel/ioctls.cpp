// The ioctls and prctls. Those for filters, breakpoints and BPF are with their events.
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;

DEFINE_SUITE(ioctl, "Controlling an open event", .on = kMock | kKernel, .needs = {"breakpoints"});

DEFINE_CASE(ioctl, caller_switches_its_own_event) {
  const TestEvent event = rig.Open(With(Stores(), {"disabled"}), rig.self());
  rig.self().Store(1);
  event.Enable();
  rig.self().Store(2);
  event.Disable();
  rig.self().Store(4);
  event.Enable();
  rig.self().Store(8);
  EXPECT_EQ(event.Count(), 10);
}

DEFINE_CASE(ioctl, enable_and_disable_do_not_nest) {
  const TestEvent event = rig.Open(Stores(), rig.self());
  event.Enable();
  event.Enable();
  event.Disable();
  rig.self().Store(1);
  event.Disable();
  event.Enable();
  rig.self().Store(2);
  EXPECT_EQ(event.Count(), 2);
}

DEFINE_CASE(ioctl, reset_leaves_a_disabled_event_disabled) {
  const TestEvent event = rig.Open(Stores(), rig.self());
  rig.self().Store(3);
  event.Disable();
  event.Reset();
  rig.self().Store(5);
  EXPECT_EQ(event.Count(), 0);
}

DEFINE_CASE(ioctl, reset_keeps_the_place_in_the_period) {
  TestEvent event = rig.OpenRing(Sampling(Stores(), 5, kRead), rig.self());
  rig.self().Store(3);
  event.Reset();
  rig.self().Store(6);
  EXPECT_EQ(event.TakeOne<Sample>().read.values[0].value, 2);
}

DEFINE_CASE(ioctl, disabling_keeps_the_place_in_the_period) {
  TestEvent event = rig.OpenRing(Sampling(Stores(), 5, kRead), rig.self());
  rig.self().Store(3);
  event.Disable();
  event.Enable();
  rig.self().Store(6);
  EXPECT_EQ(event.TakeOne<Sample>().read.values[0].value, 5);
}

DEFINE_CASE(ioctl, refreshes_add_up) {
  TestEvent event = rig.OpenRing(With(Sampling(Stores(), 1), {"disabled"}), rig.self());
  event.Refresh(2);
  event.Refresh(3);
  for (int i = 0; i < 8; ++i) rig.self().Store(1);
  EXPECT_EQ(event.Samples().size(), 5);
}

DEFINE_CASE(ioctl, enable_after_the_limit_has_no_limit) {
  TestEvent event = rig.OpenRing(With(Sampling(Stores(), 1), {"disabled"}), rig.self());
  event.Refresh(1);
  rig.self().Store(1);
  rig.self().Nap(1);
  event.Enable();
  rig.self().Store(6);
  EXPECT_EQ(event.Samples().size(), 7);
}

DEFINE_CASE(ioctl, leaders_limit_stops_its_group) {
  Task& task = rig.Spawn();
  const TestEvent leader = rig.Open(With(Sampling(Stores(0), 1), {"disabled"}), task);
  const TestEvent sibling = rig.Open(Stores(1), Target(task).In(leader));
  leader.Refresh(1);
  task.Store(3, 1);
  task.Store(1, 0);
  task.Store(5, 1);
  EXPECT_EQ(sibling.Count(), 3);
}

DEFINE_CASE(ioctl, refresh_needs_a_sampling_event) {
  EXPECT_EQ(rig.Open(Stores(), rig.self()).TryIoctl(PERF_EVENT_IOC_REFRESH, 1), EINVAL);
}

DEFINE_CASE(ioctl, refresh_refuses_an_inherited_event) {
  const TestEvent event = rig.Open(With(Sampling(Stores(), 1), {"inherit"}), rig.self());
  EXPECT_EQ(event.TryIoctl(PERF_EVENT_IOC_REFRESH, 1), EINVAL);
}

DEFINE_CASE(ioctl, new_period_applies_to_a_running_event) {
  TestEvent event = rig.OpenRing(Sampling(Stores(), 10, kRead), rig.self());
  rig.self().Store(2);
  event.SetPeriod(4);
  rig.self().Store(40);
  // Linux samples at once and then runs the old period one more time, unless a switch intervenes.
  const auto samples = event.Samples();
  ASSERT_GE(samples.size(), 4);
  const auto count_at = [&](size_t back) { return samples.end()[-back].read.values[0].value; };
  EXPECT_EQ(count_at(1) - count_at(2), 4);
  EXPECT_EQ(count_at(2) - count_at(3), 4);
}

DEFINE_CASE(ioctl, new_period_is_inherited) {
  const Founder founder(rig);
  TestEvent event = rig.OpenRing(With(Sampling(Stores(), 100), {"inherit"}), founder.target());
  event.SetPeriod(3);
  founder.task.Fork().Store(10);
  EXPECT_EQ(event.Samples().size(), 3);
}

DEFINE_CASE(ioctl, period_has_64_bits) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Sampling(Stores(), 1), task);
  event.SetPeriod((uint64_t{1} << 32) + 2);
  task.Store(10);
  EXPECT_EQ(event.Samples().size(), 0);
}

DEFINE_CASE(ioctl, period_needs_a_sampling_event) {
  EXPECT_EQ(rig.Open(Stores(), rig.self()).TrySetPeriod(10), EINVAL);
}

DEFINE_CASE(ioctl, period_is_positive) {
  const TestEvent event = rig.Open(Sampling(Stores(), 5), rig.self());
  EXPECT_EQ(event.TrySetPeriod(0), EINVAL);
  EXPECT_EQ(event.TrySetPeriod(uint64_t{1} << 63), EINVAL);
}

DEFINE_CASE(ioctl, new_frequency_is_limited_by_the_sysctl) {
  const TestEvent event = rig.Open(With(Sampling(Stores(), 1), {"freq"}), rig.self());
  EXPECT_EQ(event.TrySetPeriod(rig.Sysctl("perf_event_max_sample_rate") + 1), EINVAL);
  EXPECT_EQ(event.TrySetPeriod(2), kAccepted);
}

DEFINE_CASE(ioctl, null_pointers_are_faults) {
  const TestEvent event = rig.Open(Sampling(Stores(), 5), rig.self());
  EXPECT_EQ(event.TryIoctl(PERF_EVENT_IOC_PERIOD), EFAULT);
  EXPECT_EQ(event.TryIoctl(PERF_EVENT_IOC_ID), EFAULT);
  EXPECT_EQ(event.TryIoctl(PERF_EVENT_IOC_SET_FILTER), EFAULT);
  EXPECT_EQ(event.TryIoctl(PERF_EVENT_IOC_MODIFY_ATTRIBUTES), EFAULT);
}

DEFINE_CASE(ioctl, id_fills_all_64_bits) {
  const TestEvent leader = rig.Open(Dummy(), rig.self());
  const TestEvent event = rig.Open(Reading(Dummy(), ReadField::kId), Target(rig.self()).In(leader));
  EventId id{~uint64_t{0}};
  ASSERT_EQ(event.TryIoctl(PERF_EVENT_IOC_ID, reinterpret_cast<uintptr_t>(&id)), kAccepted);
  EXPECT_EQ(id, event.Read().values[0].id);
  EXPECT_NE(id, leader.Id());
}

DEFINE_CASE(ioctl, filter_needs_a_tracing_event) {
  EXPECT_EQ(rig.Open(Dummy(), rig.self()).TrySetFilter("common_pid == 1"), EINVAL);
}

DEFINE_CASE(ioctl, unknown_request_is_refused) {
  EXPECT_EQ(rig.Open(Dummy(), rig.self()).TryIoctl(_IO('$', 200)), ENOTTY);
}

DEFINE_SUITE(prctl, "Switching all of a task's events at once", .on = kMock | kKernel,
             .needs = {"breakpoints"});

DEFINE_CASE(prctl, switches_every_event_of_the_caller) {
  const TestEvent first = rig.Open(Stores(), rig.self());
  const TestEvent second = rig.Open(With(Stores(1), {"disabled"}), rig.self());
  rig.self().Store(1);
  ASSERT_OK(rig.kernel().Prctl(PR_TASK_PERF_EVENTS_DISABLE));
  rig.self().Store(2);
  ASSERT_OK(rig.kernel().Prctl(PR_TASK_PERF_EVENTS_ENABLE));
  for (const int word : {0, 1}) rig.self().Store(4, word);
  EXPECT_EQ(first.Count(), 5);
  EXPECT_EQ(second.Count(), 4);
}

DEFINE_CASE(prctl, reaches_what_the_caller_opened_on_others_and_their_children) {
  const Founder founder(rig);
  const TestEvent event = rig.Open(With(Stores(), {"inherit"}), founder.task);
  Task& child = founder.task.Fork();
  ASSERT_OK(rig.kernel().Prctl(PR_TASK_PERF_EVENTS_DISABLE));
  founder.task.Store(1);
  child.Store(2);
  ASSERT_OK(rig.kernel().Prctl(PR_TASK_PERF_EVENTS_ENABLE));
  founder.task.Store(4);
  child.Store(8);
  EXPECT_EQ(event.Count(), 12);
}

DEFINE_CASE(prctl, leaves_what_others_opened_on_the_caller, .on = kKernel) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Stores(), task);
  task.Execute([](uint64_t) -> uint64_t { return prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0); });
  task.Store(3);
  EXPECT_EQ(event.Count(), 3);
}

}  // namespace
}  // namespace perfrig
