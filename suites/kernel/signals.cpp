// Signals on overflow: those that fcntl asks for, and the synchronous SIGTRAP.
#include <fcntl.h>
#include <linux/sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using Signals = std::vector<DeliveredSignal>;

// A watchpoint can signal the watched task itself only here. On arm64 it fires before the store, so
// the return from the handler trips it again, without end.
constexpr std::string_view kSignalsItsOwnTask = "arch.x86_64";

DEFINE_SUITE(signal, "Overflow signals set up with fcntl", .on = kMock | kKernel,
             .needs = {"breakpoints"});

DeliveredSignal From(const TestEvent& event, int code) {
  return {OverflowSignal(), code, Raw(event.fd())};
}

// One at a time, since the kernel sends one signal for overflows that come too close together.
void StoreSlowly(Task& task, int times, int word = 0) {
  for (int i = 0; i < times; ++i) task.Store(1, word);
}

DEFINE_CASE(signal, comes_with_each_overflow) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Sampling(Stores(), 3), task);
  event.SignalTo(rig.self());
  StoreSlowly(task, 10);
  EXPECT_EQ(rig.self().TakeSignals(3), Signals(3, From(event, POLL_IN)));
  EXPECT_EQ(task.TakeSignals(), Signals());
}

DEFINE_CASE(signal, is_sigio_by_default) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Sampling(Stores(), 1), task);
  event.SignalTo(rig.self(), 0);
  task.Store(1);
  EXPECT_EQ(Each(rig.self().TakeSignals(1), &DeliveredSignal::number), std::vector{SIGIO});
}

DEFINE_CASE(signal, names_the_event_that_overflowed, .needs = {kSignalsItsOwnTask}) {
  Task& task = rig.Spawn();
  const TestEvent first = rig.Open(Sampling(Stores(0), 1), task);
  const TestEvent second = rig.Open(Sampling(Stores(1), 1), Target(task).In(first));
  first.SignalTo(task);
  second.SignalTo(task);
  task.Store(1, 1);
  task.Store(1, 0);
  EXPECT_EQ(task.TakeSignals(2), (Signals{From(second, POLL_IN), From(first, POLL_IN)}));
}

DEFINE_CASE(signal, last_of_a_refresh_is_a_hangup) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.OpenRing(With(Sampling(Stores(), 1), {"disabled"}), task);
  event.SignalTo(rig.self());
  event.Refresh(3);
  StoreSlowly(task, 5);
  EXPECT_EQ(rig.self().TakeSignals(3),
            (Signals{From(event, POLL_IN), From(event, POLL_IN), From(event, POLL_HUP)}));
}

DEFINE_CASE(signal, wakeup_does_not_hide_the_hangup) {
  Attr attr = With(Sampling(Stores(), 1), {"disabled"});
  attr.wakeup_events = 1;
  Task& task = rig.Spawn();
  const TestEvent event = rig.OpenRing(attr, task);
  event.SignalTo(rig.self());
  event.Refresh(1);
  task.Store(1);
  EXPECT_EQ(rig.self().TakeSignals(1), Signals{From(event, POLL_HUP)});
}

DEFINE_CASE(signal, comes_from_an_heir) {
  const Founder founder(rig);
  const TestEvent event = rig.Open(With(Sampling(Stores(), 1), {"inherit"}), founder.task);
  event.SignalTo(rig.self());
  founder.task.Fork().Store(1);
  EXPECT_EQ(rig.self().TakeSignals(1), Signals{From(event, POLL_IN)});
}

DEFINE_CASE(signal, stops_without_o_async) {
  const TestEvent event = rig.Open(Sampling(Stores(), 1), rig.self());
  event.SignalTo(rig.self());
  ASSERT_OK(rig.kernel().Fcntl(event.fd(), F_SETFL, 0));
  rig.self().Store(3);
  EXPECT_EQ(rig.self().TakeSignals(), Signals());
}

DEFINE_CASE(signal, never_comes_from_a_counting_event) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.OpenRing(Stores(), task);
  event.SignalTo(rig.self());
  task.Store(3);
  task.Exit();
  EXPECT_EQ(rig.self().TakeSignals(), Signals());
}

DEFINE_CASE(signal, is_not_repeated_when_the_task_exits) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.OpenRing(Sampling(Stores(), 1), task);
  event.SignalTo(rig.self());
  task.Store(1);
  task.Exit();
  EXPECT_EQ(rig.self().TakeSignals(1).size(), 1);
}

DEFINE_CASE(signal, comes_when_other_records_pass_the_watermark) {
  if (rig.version() < Version{6, 10}) {
    return rig.context().Skip({"this kernel signals only overflows", "use Linux 6.10 or later"});
  }
  Attr attr = Dummy({"comm", "watermark"});
  attr.wakeup_events = 8;
  Task& task = rig.Spawn();
  const TestEvent event = rig.OpenRing(attr, task);
  event.SignalTo(rig.self());
  task.Rename("worker");
  EXPECT_EQ(rig.self().TakeSignals(1), Signals{From(event, POLL_IN)});
}

volatile sig_atomic_t rearmed = 0;

DEFINE_CASE(signal, handler_can_rearm_a_clock, .on = kKernel, .needs = {"clock.cpu_time"},
            .tags = {kDisruptiveTag}) {
  const TestEvent event = rig.Open(
      With(Sampling(Software(SoftwareEvent::kCpuClock), 1'000'000), {"disabled"}), rig.self());
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int, siginfo_t* info, void*) {
    rearmed = rearmed + 1;
    if (rearmed < 10) ioctl(info->si_fd, PERF_EVENT_IOC_REFRESH, 1);
  };
  sigaction(OverflowSignal(), &action, nullptr);
  event.SignalTo(rig.self());
  event.Refresh(1);
  for (int round = 0; round < 500 && rearmed < 10; ++round)
    rig.self().Spin(std::chrono::milliseconds(10));
  EXPECT_EQ(rearmed, 10);
}

DEFINE_SUITE(sigtrap, "The synchronous SIGTRAP", .on = kMock | kKernel,
             .needs = {"breakpoints", "abi.sigtrap"});

constexpr uint64_t kData = 0x1234'5678'9abc'def0;

Attr Trapping(const Attr& attr, uint64_t period = 1) {
  Attr trapping = With(Sampling(attr, period, SampleField::kAddr), {"sigtrap", "remove_on_exec"});
  trapping.sig_data = kData;
  return trapping;
}

DeliveredSignal Trap(int word = 0, uint64_t data = kData) {
  return {SIGTRAP, kTrapPerf, -1, WatchedWord(word), data, EventType::kBreakpoint};
}

DEFINE_CASE(sigtrap, carries_the_address_type_and_data, .needs = {kSignalsItsOwnTask}) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Trapping(Stores(1)), task);
  task.Store(1, 1);
  EXPECT_EQ(task.TakeSignals(), Signals{Trap(1)});
  EXPECT_EQ(rig.self().TakeSignals(), Signals());
}

DEFINE_CASE(sigtrap, comes_with_every_overflow_however_close, .needs = {kSignalsItsOwnTask}) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Trapping(Stores(), 2), task);
  task.Store(41);
  EXPECT_EQ(task.TakeSignals(), Signals(20, Trap()));
}

DEFINE_CASE(sigtrap, goes_to_the_thread_that_overflowed, .needs = {kSignalsItsOwnTask}) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(With(Trapping(Stores()), {"inherit", "inherit_thread"}), task);
  Task& thread = task.StartThread();
  thread.Store(3);
  task.Store(1);
  EXPECT_EQ(thread.TakeSignals(), Signals(3, Trap()));
  EXPECT_EQ(task.TakeSignals(), Signals{Trap()});
}

DEFINE_CASE(sigtrap, comes_with_the_sample_not_instead, .needs = {kSignalsItsOwnTask}) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Trapping(Stores()), task);
  task.Store(3);
  EXPECT_EQ(event.Samples().size(), 3);
}

DEFINE_CASE(sigtrap, data_can_be_changed_in_every_heir, .needs = {kSignalsItsOwnTask}) {
  const Founder founder(rig);
  Attr attr = With(Trapping(Stores()), {"inherit"});
  attr.sample_max_stack = 1;
  const TestEvent event = rig.Open(attr, founder.task);
  Task& thread = founder.task.StartThread();
  attr.sig_data = 7;
  ASSERT_EQ(event.TryModify(attr), kAccepted);
  for (Task* task : {&founder.task, &thread}) {
    task->Store(1);
    EXPECT_EQ(task->TakeSignals(), Signals{Trap(0, 7)});
  }
}

DEFINE_CASE(sigtrap, names_a_clock_by_the_type_that_was_opened, .needs = {"clock.cpu_time"}) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Trapping(Software(SoftwareEvent::kTaskClock), 1'000'000), task);
  Signals signals;
  for (int round = 0; round < 1000 && signals.empty(); ++round) {
    task.Spin(std::chrono::milliseconds(2));
    signals = task.TakeSignals();
  }
  ASSERT_FALSE(signals.empty());
  EXPECT_EQ(signals[0], (DeliveredSignal{SIGTRAP, kTrapPerf, -1, {}, kData, EventType::kSoftware}));
}

DEFINE_CASE(sigtrap, spares_a_child_that_has_no_handlers, .on = kKernel,
            .needs = {kSignalsItsOwnTask}) {
  const TestEvent event = rig.Open(With(Trapping(Stores()), {"inherit"}), rig.self());
  clone_args arguments = {.flags = CLONE_CLEAR_SIGHAND, .exit_signal = SIGCHLD};
  const long child = syscall(SYS_clone3, &arguments, sizeof arguments);
  if (child == 0) {
    PerfrigStoreBytes(Raw(WatchedWord()), 1, 0);
    _exit(0);
  }
  if (child < 0) return rig.context().Skip({"clone3 is refused", "allow it in the seccomp filter"});
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(static_cast<pid_t>(child), &status, 0));
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace perfrig
