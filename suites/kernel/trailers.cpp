// The sample_id that ends every other record, and the clocks that time all records.
#include <sys/mman.h>
#include <sys/timex.h>
#include <unistd.h>

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;

DEFINE_SUITE(trailer, "The sample_id at the end of each record", .on = kMock | kKernel);

// A record type, the flags that ask for it, and the work that causes it.
struct Provocation {
  std::string_view name;
  RecordType type;
  Attr (*attr)();
  void (*provoke)(Task&, TestEvent&);
  int line = __builtin_LINE();
};

void MapCode(Task& task, TestEvent& /*event*/) {
  task.MapFile({PROT_READ | PROT_EXEC, MAP_PRIVATE});
}

void LoseOne(Task& task, TestEvent& event) {
  event.Pause(true);
  task.Rename("lost");
  event.Pause(false);
  task.Rename("kept");
}

const auto kProvocations = std::to_array<Provocation>({
    {"comm", RecordType::kComm, [] { return Dummy({"comm"}); },
     [](Task& task, TestEvent&) { task.Rename("worker"); }},
    {"mmap", RecordType::kMmap, [] { return Dummy({"mmap"}); }, MapCode},
    {"mmap2", RecordType::kMmap2,
     [] {
       return Dummy({"mmap", "mmap2"});
     },
     MapCode},
    {"fork", RecordType::kFork, [] { return Dummy({"task"}); },
     [](Task& task, TestEvent&) { task.Fork(); }},
    {"exit", RecordType::kExit, [] { return Dummy({"task"}); },
     [](Task& task, TestEvent&) { task.Exit(); }},
    {"switch", RecordType::kSwitch, [] { return Dummy({"context_switch"}); },
     [](Task& task, TestEvent&) { task.Nap(1); }},
    {"lost", RecordType::kLost, [] { return Dummy({"comm"}); }, LoseOne},
});

void CheckTrailer(KernelRig& rig, const Provocation& provocation, SampleType fields) {
  const Cpu cpu = SomeCpu(rig);
  Task& task = rig.SpawnOn(cpu).StartThread();
  const Attr attr = OnClock(With(provocation.attr(), {"sample_id_all"}), CLOCK_MONOTONIC);
  // An event that is written to first must not change the second's record.
  const TestEvent neighbour = rig.OpenRing(Sampling(attr, 0, kIdentityFields), task);
  TestEvent event = rig.OpenRing(Sampling(attr, 0, fields), task);
  const TestEvent other_neighbour = rig.OpenRing(Sampling(attr, 0, kIdentityFields), task);
  const uint64_t start = *rig.Now(CLOCK_MONOTONIC);
  provocation.provoke(task, event);
  const uint64_t end = *rig.Now(CLOCK_MONOTONIC);

  const std::vector<Record> records = event.Drain();
  ASSERT_TRUE(!records.empty() && records[0].type() == provocation.type) << TypesOf(records);
  const SampleId& actual = records[0].sample_id;
  SampleId expected;
  if (fields.Has(kTid)) expected = {task.pid(), task.tid()};
  if (fields.Has(kTime)) expected.time = std::clamp(actual.time, start, end);
  if (fields.Has(kId)) expected.id = event.Id();
  if (fields.Has(kStreamId)) expected.stream_id = event.Id();
  if (fields.Has(kCpu)) expected.cpu = cpu;
  if (fields.Has(kIdentifier)) expected.identifier = event.Id();
  EXPECT_EQ(actual, expected);
}

const bool kAddedTrailers = [] {
  for (const Provocation& provocation : kProvocations) {
    AddCase("trailer", fmt::format("ends_each_{}_record", provocation.name), {},
            {__FILE__, provocation.line},
            [&provocation](KernelRig& rig) { CheckTrailer(rig, provocation, kIdentityFields); });
  }
  for (const auto& [name, field] : {std::pair{"tid", kTid},
                                    {"time", kTime},
                                    {"id", kId},
                                    {"stream_id", kStreamId},
                                    {"cpu", kCpu},
                                    {"identifier", kIdentifier}}) {
    AddCase("trailer", fmt::format("can_hold_{}_alone", name), {}, {__FILE__, __LINE__},
            [alone = field](KernelRig& rig) { CheckTrailer(rig, kProvocations[0], alone); });
  }
  return true;
}();

DEFINE_CASE(trailer, leaves_out_the_other_sample_fields) {
  CheckTrailer(rig, kProvocations[0], kIp | kTid | kAddr | kPeriod | kRead | kCpu);
}

DEFINE_CASE(trailer, needs_sample_id_all) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Sampling(Dummy({"comm"}), 0, kIdentityFields), task);
  task.Rename("worker");
  EXPECT_EQ(event.ring().head(), 24);
}

DEFINE_CASE(trailer, tells_an_heir_by_its_stream_id) {
  const Founder founder(rig);
  TestEvent event = rig.OpenRing(
      Sampling(Dummy({"comm", "inherit", "sample_id_all"}), 0, kIdentityFields), founder.target());
  Task& child = founder.task.Fork();
  child.Rename("worker");
  const SampleId trailer = event.TakeOne<CommRecord>().trailer;
  EXPECT_EQ(trailer.tid, child.tid());
  EXPECT_EQ(trailer.id, event.Id());
  EXPECT_EQ(trailer.identifier, event.Id());
  EXPECT_GT(trailer.stream_id, event.Id());
}

DEFINE_SUITE(timestamp, "The clocks that time records", .on = kMock | kKernel,
             .needs = {"sw.page_faults"});

Attr TimedFaults() { return Sampling(Software(SoftwareEvent::kPageFaults), 1, kTime); }

void CheckClock(KernelRig& rig, clockid_t clock) {
  if (!rig.Now(clock)) {
    return rig.context().Skip({"the kernel lacks this clock", "build it with CONFIG_POSIX_TIMERS"});
  }
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(OnClock(TimedFaults(), clock), task);
  const uint64_t start = *rig.Now(clock);
  task.TouchPages(1);
  const uint64_t end = *rig.Now(clock);
  const uint64_t time = event.TakeOne<Sample>().time;
  EXPECT_EQ(time, std::clamp(time, start, end));
}

DEFINE_CASE(timestamp, can_be_monotonic) { CheckClock(rig, CLOCK_MONOTONIC); }
DEFINE_CASE(timestamp, can_be_monotonic_raw) { CheckClock(rig, CLOCK_MONOTONIC_RAW); }
DEFINE_CASE(timestamp, can_be_realtime) { CheckClock(rig, CLOCK_REALTIME); }
DEFINE_CASE(timestamp, can_be_boottime) { CheckClock(rig, CLOCK_BOOTTIME); }
DEFINE_CASE(timestamp, can_be_tai) { CheckClock(rig, CLOCK_TAI); }

// After a boot, TAI is the same as real time, and the raw clock as the monotonic one.
DEFINE_CASE(timestamp, clocks_that_were_set_apart_stay_apart, .on = kKernel,
            .needs = {"kernel.disposable"}, .claims = Resource::kExclusive) {
  timex tai = {.modes = ADJ_TAI, .constant = 37};
  timex fast = {.modes = ADJ_TICK, .tick = 11'000};
  timex normal = {.modes = ADJ_TICK, .tick = 10'000};
  adjtimex(&tai);
  adjtimex(&fast);
  usleep(100'000);
  adjtimex(&normal);
  for (const clockid_t clock : {CLOCK_TAI, CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW}) {
    CheckClock(rig, clock);
  }
}

DEFINE_CASE(timestamp, default_clock_never_goes_back_on_one_cpu) {
  Task& task = rig.SpawnOn(SomeCpu(rig));
  TestEvent event = rig.OpenRing(TimedFaults(), task);
  task.TouchPages(200);
  const Numbers times = Each(event.Take<Sample>(200), &Sample::time);
  EXPECT_TRUE(std::is_sorted(times.begin(), times.end()));
  EXPECT_LT(times.front(), times.back());
}

DEFINE_CASE(timestamp, default_clock_counts_nanoseconds) {
  Task& task = rig.SpawnOn(SomeCpu(rig));
  TestEvent event = rig.OpenRing(TimedFaults(), task);
  Numbers wall;
  for (int sample = 0; sample < 2; ++sample) {
    rig.self().Nap(20 * sample);
    wall.push_back(*rig.Now(CLOCK_MONOTONIC));
    task.TouchPages(1);
    wall.push_back(*rig.Now(CLOCK_MONOTONIC));
  }
  const auto samples = event.Take<Sample>(2);
  EXPECT_GE(samples[1].time - samples[0].time, (wall[2] - wall[1]) * 0.9);
  EXPECT_LE(samples[1].time - samples[0].time, (wall[3] - wall[0]) * 1.1);
}

DEFINE_CASE(timestamp, heir_keeps_the_clock) {
  const Founder founder(rig);
  TestEvent event =
      rig.OpenRing(OnClock(With(TimedFaults(), {"inherit"}), CLOCK_REALTIME), founder.target());
  Task& child = founder.task.Fork();
  const uint64_t start = *rig.Now(CLOCK_REALTIME);
  child.TouchPages(1);
  const auto samples = event.Samples();
  ASSERT_FALSE(samples.empty());
  EXPECT_GE(samples.back().time, start);
}

DEFINE_CASE(timestamp, breakpoint_takes_only_clocks_that_an_nmi_can_read,
            .needs = {"breakpoints"}) {
  for (const clockid_t clock : {CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW}) {
    EXPECT_EQ(rig.TryOpen(OnClock(Stores(), clock)), kAccepted) << "clock " << clock;
  }
  for (const clockid_t clock : {CLOCK_REALTIME, CLOCK_BOOTTIME, CLOCK_TAI}) {
    EXPECT_EQ(rig.TryOpen(OnClock(Stores(), clock)), EINVAL) << "clock " << clock;
  }
}

}  // namespace
}  // namespace perfrig
