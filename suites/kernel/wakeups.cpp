// When poll says that a ring is worth reading, or that an event has ended.
#include <sys/wait.h>
#include <unistd.h>

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

DEFINE_SUITE(wakeup, "Waking a ring's reader", .on = kMock | kKernel, .needs = {"breakpoints"});

constexpr size_t kWakingSampleSize = 16;

Attr EverySamples(uint32_t samples, int word = 0) {
  Attr attr = Sampling(Stores(word), 1);
  attr.wakeup_events = samples;
  return attr;
}

Attr EveryBytes(uint32_t bytes, FlagNames flags = {}) {
  return With(With(EverySamples(bytes), {"watermark"}), flags);
}

// The numbers of the samples after which the ring became readable.
Numbers Wakeups(KernelRig& rig, const Attr& attr, uint64_t samples,
                RingBuffer::Mode mode = RingBuffer::Mode::kKeep) {
  TestEvent event = rig.Open(attr, rig.self());
  event.Map(1, mode);
  Numbers woken;
  for (uint64_t sample = 1; sample <= samples; ++sample) {
    rig.self().Store(1);
    if (event.Poll() == POLLIN) woken.push_back(sample);
    if (mode == RingBuffer::Mode::kKeep) event.ring().Consume(kWakingSampleSize);
  }
  return woken;
}

DEFINE_CASE(wakeup, comes_with_every_sample_when_asked) {
  EXPECT_EQ(Wakeups(rig, EverySamples(1), 3), (Numbers{1, 2, 3}));
}

DEFINE_CASE(wakeup, comes_with_every_nth_sample) {
  EXPECT_EQ(Wakeups(rig, EverySamples(4), 13), (Numbers{4, 8, 12}));
}

DEFINE_CASE(wakeup, comes_each_time_the_watermark_is_passed) {
  EXPECT_EQ(Wakeups(rig, EveryBytes(5 * kWakingSampleSize), 17), (Numbers{6, 11, 16}));
}

DEFINE_CASE(wakeup, watermark_is_not_a_number_of_samples) {
  EXPECT_EQ(Wakeups(rig, EveryBytes(40), 41),
            (Numbers{3, 6, 8, 11, 13, 16, 18, 21, 23, 26, 28, 31, 33, 36, 38, 41}));
}

DEFINE_CASE(wakeup, comes_at_half_the_ring_by_default) {
  const uint64_t half = PageSize() / 2 / kWakingSampleSize;
  EXPECT_EQ(Wakeups(rig, EverySamples(0), 2 * half + 1), (Numbers{half + 1, 2 * half + 1}));
}

DEFINE_CASE(wakeup, watermark_is_at_most_the_ring) {
  const uint64_t whole = PageSize() / kWakingSampleSize;
  EXPECT_EQ(Wakeups(rig, EveryBytes(1 << 30), whole + 1), Numbers{whole + 1});
}

DEFINE_CASE(wakeup, backward_ring_has_a_watermark_too) {
  EXPECT_EQ(Wakeups(rig, EveryBytes(5 * kWakingSampleSize, {"write_backward"}), 12,
                    RingBuffer::Mode::kOverwrite),
            (Numbers{6, 11}));
}

DEFINE_CASE(wakeup, other_records_count_as_bytes_but_not_as_samples) {
  Task& task = rig.Spawn();
  const TestEvent by_samples = rig.OpenRing(With(EverySamples(1), {"comm"}), task);
  const TestEvent by_bytes = rig.OpenRing(EveryBytes(8, {"comm"}), task);
  task.Rename("worker");
  EXPECT_EQ(by_samples.Poll(), 0);
  EXPECT_EQ(by_bytes.Poll(), POLLIN);
}

DEFINE_CASE(wakeup, is_reported_once) {
  const TestEvent event = rig.OpenRing(EverySamples(1), rig.self());
  EXPECT_EQ(event.Poll(), 0);
  rig.self().Store(3);
  EXPECT_EQ(event.Poll(), POLLIN);
  EXPECT_EQ(event.Poll(), 0);
}

DEFINE_CASE(wakeup, event_without_a_ring_has_hung_up) {
  EXPECT_EQ(rig.Open(EverySamples(1), rig.self()).Poll(), POLLHUP);
}

DEFINE_CASE(wakeup, disabled_event_has_not_hung_up) {
  EXPECT_EQ(rig.OpenRing(With(EverySamples(1), {"disabled"}), rig.self()).Poll(), 0);
}

DEFINE_CASE(wakeup, exit_of_the_task_hangs_up) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.OpenRing(Stores(), task);
  task.Exit();
  EXPECT_EQ(event.Poll(), POLLHUP);
  EXPECT_EQ(event.Poll(), POLLHUP);
}

DEFINE_CASE(wakeup, hangup_waits_for_the_last_heir) {
  const Founder founder(rig);
  const TestEvent event = rig.OpenRing(With(Stores(), {"inherit"}), founder.target());
  Task& first = founder.task.Fork();
  Task& last = founder.task.Fork();
  first.Exit();
  EXPECT_EQ(event.Poll(), 0);
  founder.task.Exit();
  EXPECT_EQ(event.Poll(), 0);
  last.Exit();
  EXPECT_EQ(event.Poll(), POLLHUP);
}

// What a process that is already asleep in poll is told after `action`. Zero if it sleeps on.
int AnswerToSleeper(KernelRig& rig, const TestEvent& event, const std::function<void()>& action) {
  constexpr int kPatienceMilliseconds = 5000;
  const pid_t sleeper = fork();
  if (sleeper == 0) {
    // A timeout would look at the event again, and so hide a lost wake-up.
    pollfd entry{Raw(event.fd()), POLLIN};
    poll(&entry, 1, -1);
    _exit(entry.revents);
  }
  const std::string status = fmt::format("/proc/{}/status", sleeper);
  while (Require("watch a sleeper", rig.kernel().ReadFile(status)).find("State:\tR") !=
         std::string::npos) {
    usleep(100);
  }
  action();
  int ended = 0;
  for (int waited = 0; waitpid(sleeper, &ended, WNOHANG) == 0; usleep(1000)) {
    if (++waited == kPatienceMilliseconds) kill(sleeper, SIGKILL);
  }
  return WIFEXITED(ended) ? WEXITSTATUS(ended) : 0;
}

DEFINE_CASE(wakeup, sample_wakes_a_sleeper, .on = kKernel) {
  const TestEvent event = rig.OpenRing(EverySamples(1), rig.self());
  EXPECT_EQ(AnswerToSleeper(rig, event, [&] { rig.self().Store(1); }), POLLIN);
}

DEFINE_CASE(wakeup, heirs_sample_wakes_a_sleeper, .on = kKernel) {
  const Founder founder(rig);
  const TestEvent event = rig.OpenRing(With(EverySamples(1), {"inherit"}), founder.target());
  Task& child = founder.task.Fork();
  EXPECT_EQ(AnswerToSleeper(rig, event, [&] { child.Store(1); }), POLLIN);
}

DEFINE_CASE(wakeup, sample_wakes_a_sleeper_on_any_event_of_the_ring, .on = kKernel) {
  const TestEvent owner = rig.OpenRing(EverySamples(1, 0), rig.self());
  const TestEvent guest = rig.Open(EverySamples(1, 1), rig.self());
  ASSERT_EQ(guest.TrySetOutput(owner.fd()), kAccepted);
  EXPECT_EQ(AnswerToSleeper(rig, owner, [&] { rig.self().Store(1, 1); }), POLLIN);
  EXPECT_EQ(AnswerToSleeper(rig, guest, [&] { rig.self().Store(1, 0); }), POLLIN);
}

DEFINE_CASE(wakeup, exit_wakes_a_sleeper, .on = kKernel) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.OpenRing(Stores(), task);
  EXPECT_EQ(AnswerToSleeper(rig, event, [&] { task.Exit(); }), POLLHUP);
}

DEFINE_CASE(wakeup, last_heirs_exit_wakes_a_sleeper, .on = kKernel) {
  const Founder founder(rig);
  const TestEvent event = rig.OpenRing(With(Stores(), {"inherit"}), founder.target());
  Task& child = founder.task.Fork();
  founder.task.Exit();
  EXPECT_EQ(AnswerToSleeper(rig, event, [&] { child.Exit(); }), POLLHUP);
}

DEFINE_CASE(wakeup, loss_of_the_ring_wakes_a_sleeper, .on = kKernel) {
  TestEvent event = rig.OpenRing(Stores(), rig.self());
  EXPECT_EQ(AnswerToSleeper(rig, event, [&] { event.Unmap(); }), POLLHUP);
}

}  // namespace
}  // namespace perfrig
