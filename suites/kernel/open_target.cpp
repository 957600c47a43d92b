// perf_event_open's other arguments: the task, the CPU, the group and the flags.
#include <fcntl.h>
#include <sys/resource.h>

#include "harness/core/base/file_descriptor.h"
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

DEFINE_SUITE(open, "The target and flags of perf_event_open", .on = kMock | kKernel);

DEFINE_CASE(open, pid_zero_is_the_calling_thread, .needs = {"breakpoints"}) {
  const TestEvent event = rig.Open(Stores(), Target(OpenArguments()));
  rig.Spawn().Store(3);
  rig.self().Store(5);
  EXPECT_EQ(event.Count(), 5);
}

DEFINE_CASE(open, pid_names_one_thread_of_a_process, .needs = {"breakpoints"}) {
  Task& main = rig.Spawn();
  Task& thread = main.StartThread();
  const TestEvent on_main = rig.Open(Stores(), main);
  const TestEvent on_thread = rig.Open(Stores(), thread);
  main.Store(3);
  thread.Store(5);
  EXPECT_EQ(on_main.Count(), 3);
  EXPECT_EQ(on_thread.Count(), 5);
}

DEFINE_CASE(open, event_follows_its_task_across_cpus, .needs = {"breakpoints", "cpus.two"}) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Stores(), task);
  for (const Cpu cpu : {SomeCpu(rig), OtherCpu(rig), SomeCpu(rig)}) {
    task.MoveTo(cpu);
    task.Store(4);
  }
  EXPECT_EQ(event.Count(), 12);
}

DEFINE_CASE(open, count_outlives_the_task, .needs = {"breakpoints"}) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Stores(), task);
  task.Store(6);
  task.Exit();
  event.Enable();
  EXPECT_EQ(event.Count(), 6);
}

DEFINE_CASE(open, every_task_on_every_cpu_is_refused) {
  EXPECT_EQ(rig.TryOpen(Dummy(), Target::EveryTaskOn(Cpu::kNone)), EINVAL);
}

DEFINE_CASE(open, impossible_cpu_is_refused) {
  EXPECT_EQ(rig.TryOpen(Dummy(), {rig.self(), Cpu{1 << 20}}), EINVAL);
  EXPECT_EQ(rig.TryOpen(Dummy(), {rig.self(), Cpu{-2}}), EINVAL);
}

DEFINE_CASE(open, first_cpu_past_the_last_is_refused) {
  const std::string possible = rig.ReadSystemFile("/sys/devices/system/cpu/possible");
  const int last = std::stoi(possible.substr(possible.find_last_of("-,") + 1));
  EXPECT_EQ(rig.TryOpen(Dummy(), {rig.self(), Cpu{last + 1}}), EINVAL);
}

DEFINE_CASE(open, missing_task_is_not_found) {
  EXPECT_EQ(rig.TryOpen(Dummy(), Target({Tid{INT32_MAX}})), ESRCH);
  EXPECT_EQ(rig.TryOpen(Dummy(), Target({Tid{-2}})), ESRCH);
}

DEFINE_CASE(open, exited_task_is_not_found) {
  Task& task = rig.Spawn();
  task.Exit();
  EXPECT_EQ(rig.TryOpen(Dummy(), task), ESRCH);
}

DEFINE_CASE(open, sigtrap_needs_a_task, .needs = {"abi.sigtrap"}) {
  EXPECT_EQ(rig.TryOpen(Dummy({"sigtrap", "remove_on_exec"}), Target::EveryTaskOn(SomeCpu(rig))),
            EINVAL);
}

DEFINE_CASE(open, closed_group_descriptor_is_refused) {
  TestEvent leader = rig.Open(Dummy(), rig.self());
  const Target in_group = Target(rig.self()).In(leader);
  leader.Close();
  EXPECT_EQ(rig.TryOpen(Dummy(), in_group), EBADF);
}

DEFINE_CASE(open, group_descriptor_has_to_be_an_event) {
  const Pipe pipe = ASSERT_OK(Pipe::Create());
  EXPECT_EQ(rig.TryOpen(Dummy(), Target({.group = EventFd{pipe.read_end.get()}})), EBADF);
}

DEFINE_CASE(open, unknown_flag_is_refused) {
  for (const unsigned long flag : {1UL << 4, 1UL << 31, 1UL << 63}) {
    EXPECT_EQ(rig.TryOpen(Dummy(), Target(rig.self()).With(OpenFlag{flag})), EINVAL) << flag;
  }
}

DEFINE_CASE(open, close_on_exec_is_set_only_when_asked) {
  const TestEvent closing = rig.Open(Dummy(), Target({.flags = OpenFlag::kCloseOnExec}));
  const TestEvent staying = rig.Open(Dummy(), Target({.flags = {}}));
  EXPECT_EQ(ASSERT_OK(rig.kernel().Fcntl(closing.fd(), F_GETFD, 0)), FD_CLOEXEC);
  EXPECT_EQ(ASSERT_OK(rig.kernel().Fcntl(staying.fd(), F_GETFD, 0)), 0);
}

DEFINE_CASE(open, descriptor_is_readable_and_writable) {
  const TestEvent event = rig.Open(Dummy(), rig.self());
  EXPECT_EQ(ASSERT_OK(rig.kernel().Fcntl(event.fd(), F_GETFL, 0)) & O_ACCMODE, O_RDWR);
}

DEFINE_CASE(open, no_group_flag_leaves_the_event_alone, .needs = {"breakpoints"}) {
  Task& task = rig.Spawn();
  const TestEvent leader = rig.Open(Reading(Dummy({"disabled"}), ReadField::kGroup), task);
  const TestEvent event = rig.Open(Stores(), Target(task).In(leader).With(OpenFlag::kNoGroup));
  task.Store(3);
  EXPECT_EQ(event.Count(), 3);
  EXPECT_EQ(leader.Counts(), Numbers{0});
}

DEFINE_CASE(open, output_flag_shares_the_groups_ring, .needs = {"breakpoints"}) {
  Task& task = rig.Spawn();
  TestEvent owner = rig.OpenRing(Sampling(Stores(0), 1, SampleField::kId), task);
  const TestEvent guest =
      rig.Open(Sampling(Stores(1), 1, SampleField::kId),
               Target(task).In(owner).With(OpenFlag::kOutput | OpenFlag::kNoGroup));
  task.Store(1, 1);
  EXPECT_EQ(owner.TakeOne<Sample>().id, guest.Id());
}

DEFINE_CASE(open, cgroup_flag_needs_a_cgroup_and_a_cpu) {
  EXPECT_EQ(rig.TryOpen(Dummy(), Target({Tid{0}, Cpu::kNone}).With(OpenFlag::kCgroup)), EINVAL);
  EXPECT_EQ(rig.TryOpen(Dummy(), Target::EveryTaskOn(SomeCpu(rig)).With(OpenFlag::kCgroup)),
            EINVAL);
}

DEFINE_CASE(open, ids_are_never_reused) {
  EventId previous{};
  for (int i = 0; i < 20; ++i) {
    const EventId id = rig.Open(Dummy(), rig.self()).Id();
    EXPECT_GT(id, previous);
    previous = id;
  }
}

DEFINE_CASE(open, refusal_leaks_no_descriptor) {
  const EventFd lowest = rig.Open(Dummy(), rig.self()).fd();
  ASSERT_EQ(rig.TryOpen(Software(SoftwareEvent{1000})), ENOENT);
  ASSERT_EQ(rig.TryOpen(OnClock(Dummy(), 1234)), EINVAL);
  EXPECT_EQ(rig.Open(Dummy(), rig.self()).fd(), lowest);
}

DEFINE_CASE(open, descriptor_limit_is_reported, .on = kKernel) {
  rig.self();
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit none{0, limit.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &none), 0);
  const Errno answer = rig.TryOpen(Dummy());
  setrlimit(RLIMIT_NOFILE, &limit);
  EXPECT_EQ(answer, EMFILE);
}

DEFINE_CASE(open, sysfs_gives_the_fixed_types, .needs = {"breakpoints"}) {
  const std::string devices = "/sys/bus/event_source/devices/";
  EXPECT_EQ(rig.ReadSystemFile(devices + "software/type"), "1\n");
  EXPECT_EQ(rig.ReadSystemFile(devices + "breakpoint/type"), "5\n");
}

}  // namespace
}  // namespace perfrig
