// THROTTLE and UNTHROTTLE, under a lowered perf_event_max_sample_rate.
#include <algorithm>

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using std::chrono::milliseconds;

DEFINE_SUITE(throttle, "The limit on the rate of samples", .on = kMock | kKernel,
             .needs = {"kernel.disposable", "clock.cpu_time", "clock.fine_timers"},
             .claims = Resource::kExclusive);

// A clock that fires many times a tick, under a limit of about one sample a tick.
struct Throttled {
  explicit Throttled(KernelRig& rig) : founder(rig), event(Open(rig, founder.target())) {}

  static TestEvent Open(KernelRig& rig, const Target& target) {
    rig.SetSysctl("perf_event_max_sample_rate", 100);
    const Attr clock =
        With(InKernelToo(Software(SoftwareEvent::kCpuClock)), {"inherit", "sample_id_all"});
    return rig.OpenRing(OnClock(Sampling(clock, 200'000, kIdentityFields), CLOCK_MONOTONIC), target,
                        32);
  }

  // What `task` causes, up to when it has been let go on more often than its switches explain.
  std::vector<Record> Run(Task& task) {
    event.Drain();
    const uint64_t switches = task.Switches();
    std::vector<Record> records;
    for (int round = 1; round <= 10; ++round) {
      task.Spin(milliseconds(20 * round));
      for (Record& record : event.Drain()) records.push_back(std::move(record));
      if (Only<UnthrottleRecord>(records).size() > task.Switches() - switches + 1) return records;
    }
    AbandonCase("the tick does not end throttling; the ring held " + TypesOf(records));
  }

  Founder founder;
  TestEvent event;
};

DEFINE_CASE(throttle, stops_samples_until_the_next_tick) {
  Throttled throttled(rig);
  const std::vector<Record> records = throttled.Run(throttled.founder.task);
  bool held = false;
  size_t samples_while_held = 0;
  for (const Record& record : records) {
    if (record.type() == RecordType::kSample) {
      // The overflow that hits the limit is still sampled.
      ASSERT_LE(samples_while_held += held, 1) << TypesOf(records);
      continue;
    }
    ASSERT_EQ(record.type(), held ? RecordType::kUnthrottle : RecordType::kThrottle)
        << TypesOf(records);
    held = !held;
    samples_while_held = 0;
  }
  EXPECT_GE(Only<Sample>(records).size(), Only<UnthrottleRecord>(records).size() - 1);
}

template <typename Body>
void ExpectFields(const Seen<Body>& record, EventId id, uint64_t start, uint64_t end) {
  EXPECT_EQ(record.id, id);
  EXPECT_NE(record.stream_id, id);
  EXPECT_EQ(record.stream_id, record.trailer.stream_id);
  EXPECT_EQ(record.time, std::clamp(record.time, start, end));
  EXPECT_EQ(record.misc, Misc());
}

DEFINE_CASE(throttle, records_name_the_event_and_its_copy) {
  Throttled throttled(rig);
  Task& child = throttled.founder.task.Fork();
  const uint64_t start = *rig.Now(CLOCK_MONOTONIC);
  const std::vector<Record> records = throttled.Run(child);
  const uint64_t end = *rig.Now(CLOCK_MONOTONIC);
  ExpectFields(Only<ThrottleRecord>(records).at(0), throttled.event.Id(), start, end);
  ExpectFields(Only<UnthrottleRecord>(records).at(0), throttled.event.Id(), start, end);
}

DEFINE_CASE(throttle, spares_events_that_need_no_interrupt, .needs = {"breakpoints"}) {
  rig.SetSysctl("perf_event_max_sample_rate", 100);
  TestEvent event = rig.OpenRing(Sampling(Stores(), 1), rig.self());
  rig.self().Store(200);
  const std::vector<Record> records = event.Drain();
  EXPECT_EQ(Only<Sample>(records).size(), 200);
  EXPECT_EQ(records.size(), 200);
}

DEFINE_CASE(throttle, frequency_follows_the_sysctl) {
  rig.SetSysctl("perf_event_max_sample_rate", 500);
  const TestEvent event = rig.Open(With(Sampling(Dummy(), 500), {"freq"}), rig.self());
  EXPECT_EQ(rig.TryOpen(With(Sampling(Dummy(), 501), {"freq"})), EINVAL);
  EXPECT_EQ(event.TrySetPeriod(500), kAccepted);
  EXPECT_EQ(event.TrySetPeriod(501), EINVAL);
}

DEFINE_CASE(throttle, never_comes_below_the_limit) {
  // Five times the rate of the samples, and yet fewer in any one tick than there are in all.
  rig.SetSysctl("perf_event_max_sample_rate", 5000);
  Task& task = rig.Spawn();
  TestEvent event =
      rig.OpenRing(Sampling(InKernelToo(Software(SoftwareEvent::kCpuClock)), 1'000'000), task);
  size_t samples = 0;
  for (int round = 0; samples < 60 && round < 200; ++round) {
    task.Spin(milliseconds(20));
    const std::vector<Record> records = event.Drain();
    ASSERT_EQ(Only<ThrottleRecord>(records).size(), 0);
    samples += records.size();
  }
  EXPECT_GE(samples, 60);
}

DEFINE_CASE(throttle, counts_the_samples_within_a_tick) {
  // At least two samples a tick, at any usual tick rate.
  rig.SetSysctl("perf_event_max_sample_rate", 1001);
  Task& task = rig.Spawn();
  TestEvent event =
      rig.OpenRing(Sampling(InKernelToo(Software(SoftwareEvent::kCpuClock)), 50'000), task);
  std::vector<Record> records;
  for (int round = 0; round < 500 && Only<ThrottleRecord>(records).empty(); ++round) {
    task.Spin(milliseconds(10));
    records = event.Drain();
  }
  EXPECT_FALSE(Only<ThrottleRecord>(records).empty());
}

}  // namespace
}  // namespace perfrig
