// Frequency mode, in which the kernel adjusts the period. How fast it does so is its own affair, so
// each case works until the period has moved as it has to, and fails only if it never does.
#include <algorithm>

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;

constexpr int kMostBatches = 100;
constexpr uint64_t kBatch = 1000;

DEFINE_SUITE(frequency, "Sampling at a frequency", .on = kMock | kKernel, .needs = {"breakpoints"});

Attr AtFrequency(uint64_t frequency, SampleType fields = kPeriod) {
  return With(Sampling(Stores(), frequency, fields), {"freq"});
}

// Far below the rate of stores, even under emulation.
uint64_t HighFrequency(KernelRig& rig) {
  return std::min(1000, rig.Sysctl("perf_event_max_sample_rate"));
}

// Whether a case that waits for samples may store another batch. They come with time, and where a
// store is quick, as on an emulated CPU whose clock counts instructions, batches alone take little.
auto Patience(KernelRig& rig) {
  return [&rig, batches = 0, start = rig.Now(CLOCK_MONOTONIC)]() mutable {
    constexpr uint64_t kSecond = 1'000'000'000;
    return ++batches <= kMostBatches || (start && *rig.Now(CLOCK_MONOTONIC) - *start < kSecond);
  };
}

DEFINE_CASE(frequency, starts_at_one_and_soon_samples_rarely) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(AtFrequency(10), task);
  task.Store(kBatch);
  const Numbers periods = Each(event.Samples(), &Sample::period);
  ASSERT_FALSE(periods.empty());
  EXPECT_EQ(periods.front(), 1);
  // At ten a second, this many would take ten seconds.
  EXPECT_LT(periods.size(), kBatch / 10);
  EXPECT_EQ(event.Count(), kBatch);
}

DEFINE_CASE(frequency, period_is_the_gap_between_samples) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(AtFrequency(HighFrequency(rig), kPeriod | kRead), task);
  uint64_t previous = 0;
  uint64_t previous_period = 0;
  int agreeing = 0;
  for (auto may_go_on = Patience(rig); agreeing < 2 && may_go_on();) {
    task.Store(kBatch);
    for (const Sample& sample : event.Samples()) {
      const uint64_t count = sample.read.values[0].value;
      const uint64_t gap = count - previous;
      // A software event's sample has the period that begins with it, not the one that ends.
      agreeing += gap > 1 && (gap == sample.period || gap == previous_period);
      previous = count;
      previous_period = sample.period;
    }
  }
  // No more than two can be counted on: the third period may overshoot by a factor of thousands.
  EXPECT_GE(agreeing, 2);
}

DEFINE_CASE(frequency, heir_starts_from_its_parents_period) {
  const Founder founder(rig);
  TestEvent event = rig.OpenRing(With(AtFrequency(10), {"inherit"}), founder.target());
  founder.task.Store(kBatch);
  event.Drain();
  founder.task.Fork().Store(1);
  EXPECT_EQ(event.Samples().size(), 0);
}

// Only the period's first step is judged: for a quick software event Linux then overshoots, and may
// never come back. That step is an eighth of the way, so stores of that many last an eighth of
// 1 / frequency: 125 ms at the old one, and 125 us at the new. The mock takes no such steps.
DEFINE_CASE(frequency, can_be_changed, .on = kKernel) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(AtFrequency(1, kTime | kPeriod), task);
  event.SetPeriod(HighFrequency(rig));
  task.Store(kBatch);
  const auto samples = event.Samples();
  uint64_t store_time = UINT64_MAX;
  for (size_t i = 1; i < samples.size(); ++i) {
    store_time = std::min(store_time, samples[i].time - samples[i - 1].time);
    if (samples[i].period == 1) continue;
    EXPECT_LT(samples[i].period * store_time, 4'000'000);
    return;
  }
  // Stores that are slower than the frequency leave the period at 1, and are all sampled.
  EXPECT_EQ(samples.size(), kBatch);
}

}  // namespace
}  // namespace perfrig
