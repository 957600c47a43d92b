// The ring buffer. Page faults number the samples, since each has the address of its page.
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;
using Mode = RingBuffer::Mode;

// 24 bytes, which no ring's size is a multiple of, so that samples come to straddle its end.
constexpr size_t kSampleSize = 24;

Attr Faults(FlagNames flags = {}) {
  return With(Sampling(Software(SoftwareEvent::kPageFaults), 1, kIp | kAddr), flags);
}

// A ring always keeps one byte free.
size_t Capacity(size_t pages) { return (pages * PageSize() - 1) / kSampleSize; }

DEFINE_SUITE(ring, "The mmap ring buffer", .on = kMock | kKernel, .needs = {"sw.page_faults"});

DEFINE_CASE(ring, head_counts_bytes_and_the_tail_is_the_readers) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Faults(), task);
  EXPECT_EQ(event.ring().head(), 0);
  task.TouchPages(5);
  EXPECT_EQ(event.ring().head(), 5 * kSampleSize);
  EXPECT_EQ(event.ring().tail(), 0);
}

DEFINE_CASE(ring, records_cross_pages_whole) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Faults(), task, 4);
  const Address first = task.TouchPages(Capacity(4));
  EXPECT_EQ(PagesOf(event.Samples(), first), Sequence(0, Capacity(4)));
}

void CheckLaps(KernelRig& rig, size_t pages) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Faults(), task, pages);
  const size_t batch = Capacity(pages) * 2 / 3;
  for (int round = 1; round <= 5; ++round) {
    const Address first = task.TouchPages(batch);
    const auto samples = event.Samples();
    ASSERT_EQ(PagesOf(samples, first), Sequence(0, batch));
    ASSERT_EQ(Each(samples, &Sample::ip), std::vector(batch, FaultingStore({}).ip()));
    ASSERT_EQ(event.ring().head(), round * batch * kSampleSize);
  }
}

DEFINE_CASE(ring, one_page_wraps_without_loss) { CheckLaps(rig, 1); }

DEFINE_CASE(ring, two_pages_wrap_without_loss) { CheckLaps(rig, 2); }

DEFINE_CASE(ring, full_ring_keeps_the_oldest) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Faults(), task, 1);
  const Address first = task.TouchPages(Capacity(1) + 50);
  EXPECT_EQ(PagesOf(event.Samples(), first), Sequence(0, Capacity(1)));
  EXPECT_EQ(event.Count(), Capacity(1) + 50);
}

DEFINE_CASE(ring, is_never_filled_to_the_last_byte) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Sampling(Faults(), 1, {}), task, 1);
  task.TouchPages(PageSize() / sizeof(RecordHeader) + 1);
  EXPECT_EQ(event.ring().head(), PageSize() - sizeof(RecordHeader));
}

DEFINE_CASE(ring, overflow_is_counted_exactly) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Faults(), task, 1);
  for (const uint64_t surplus : {300, 1}) {
    task.TouchPages(Capacity(1) + surplus);
    EXPECT_EQ(event.Drain().size(), Capacity(1));
    task.TouchPages(2);
    const std::vector<Record> records = event.Drain();
    ASSERT_EQ(TypesOf(records), "LOST SAMPLE SAMPLE");
    EXPECT_EQ(records[0].As<LostRecord>()->lost, surplus);
    EXPECT_EQ(records[0].As<LostRecord>()->id, event.Id());
    EXPECT_EQ(records[0].misc, Misc());
  }
}

DEFINE_CASE(ring, loss_report_needs_room_of_its_own) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Faults(), task, 1);
  task.TouchPages(Capacity(1) + 1);
  event.ring().Consume(kSampleSize);
  task.TouchPages(1);
  EXPECT_EQ(event.ring().head(), Capacity(1) * kSampleSize);
  event.ring().Consume(kSampleSize);
  task.TouchPages(1);
  EXPECT_EQ(event.TakeOne<LostRecord>().lost, 2);
}

DEFINE_CASE(ring, lost_count_is_a_running_total, .needs = {"abi.lost_count"}) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Reading(Faults(), ReadField::kLost), task, 1);
  task.TouchPages(Capacity(1) + 7);
  EXPECT_EQ(event.Read().values[0].lost, 7);
  event.Drain();
  task.TouchPages(1);
  event.Reset();
  EXPECT_EQ(event.Read().values[0].lost, 7);
}

DEFINE_CASE(ring, pause_drops_samples_and_says_how_many) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Faults(), task);
  ASSERT_EQ(event.TryIoctl(PERF_EVENT_IOC_PAUSE_OUTPUT, 2), kAccepted);  // Anything but zero.
  task.TouchPages(4);
  EXPECT_EQ(event.ring().head(), 0);
  event.Pause(false);
  task.TouchPages(1);
  EXPECT_EQ(event.TakeOne<LostRecord>().lost, 4);
  EXPECT_EQ(event.Count(), 5);
}

DEFINE_CASE(ring, pause_needs_data_pages) {
  TestEvent event = rig.Open(Faults(), rig.self());
  EXPECT_EQ(Errno::Of(event.opened().PauseOutput(true)), EINVAL);
  event.Map(0);
  EXPECT_EQ(Errno::Of(event.opened().PauseOutput(false)), EINVAL);
}

DEFINE_CASE(ring, without_data_pages_nothing_is_written_or_lost, .needs = {"abi.lost_count"}) {
  Task& task = rig.Spawn();
  TestEvent event = rig.Open(Reading(Faults(), ReadField::kLost), task);
  task.TouchPages(2);
  event.Map(0);
  task.TouchPages(3);
  EXPECT_EQ(event.ring().head(), 0);
  EXPECT_EQ(event.Read(), (CounterReading{.values = {{5}}}));
}

DEFINE_CASE(ring, size_is_a_page_and_a_power_of_two) {
  const TestEvent event = rig.Open(Dummy(), rig.self());
  for (const size_t pages : {3, 5, 6, 12}) {
    EXPECT_EQ(event.TryMap({(1 + pages) * PageSize()}), EINVAL) << pages << " data pages";
  }
  EXPECT_EQ(event.TryMap({17 * PageSize()}), kAccepted);
}

DEFINE_CASE(ring, has_to_be_shared) {
  EXPECT_EQ(rig.Open(Dummy(), rig.self()).TryMap({.size = 2 * PageSize(), .shared = false}),
            EINVAL);
}

DEFINE_CASE(ring, aux_area_needs_a_ring_that_describes_it) {
  TestEvent event = rig.Open(Dummy(), rig.self());
  const MapArguments aux = {.size = PageSize(), .offset = 2 * PageSize()};
  EXPECT_EQ(event.TryMap(aux), EINVAL);
  event.Map(1);
  EXPECT_EQ(event.TryMap(aux), EINVAL);
}

DEFINE_CASE(ring, second_mapping_shares_the_first) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Faults(), task, 2);
  EXPECT_EQ(event.TryMap({5 * PageSize()}), EINVAL);
  EXPECT_EQ(event.TryMap({2 * PageSize()}), EINVAL);
  {
    const RingBuffer second = ASSERT_OK(RingBuffer::Map(event.opened(), 2));
    task.TouchPages(3);
    EXPECT_EQ(second.head(), 3 * kSampleSize);
  }
  task.TouchPages(4);
  EXPECT_EQ(event.Samples().size(), 7);
}

DEFINE_CASE(ring, mapping_again_starts_afresh) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Faults(), task, 1);
  task.TouchPages(3);
  event.Unmap();
  task.TouchPages(5);
  event.Map(2);
  task.TouchPages(1);
  EXPECT_EQ(TypesOf(event.Drain()), "SAMPLE");
}

DEFINE_CASE(ring, mapping_keeps_a_closed_event_alive) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Faults(), task);
  event.Close();
  task.TouchPages(3);
  EXPECT_EQ(event.Samples().size(), 3);
}

DEFINE_SUITE(overwrite, "Rings that are written backward or overwritten", .on = kMock | kKernel,
             .needs = {"sw.page_faults"});

TestEvent OpenBackward(KernelRig& rig, Task& task, size_t pages, Mode mode = Mode::kOverwrite) {
  TestEvent event = rig.Open(Faults({"write_backward"}), task);
  event.Map(pages, mode);
  return event;
}

DEFINE_CASE(overwrite, backward_ring_has_the_newest_first) {
  Task& task = rig.Spawn();
  TestEvent event = OpenBackward(rig, task, 1);
  const Address first = task.TouchPages(5);
  EXPECT_EQ(event.ring().head(), 0 - 5 * kSampleSize);
  EXPECT_EQ(PagesOf(Only<Sample>(event.ReadBackward()), first), Sequence(4, 5, -1));
}

DEFINE_CASE(overwrite, backward_ring_keeps_the_newest) {
  Task& task = rig.Spawn();
  TestEvent event = OpenBackward(rig, task, 2);
  const size_t count = Capacity(2) * 5 / 2;
  const Address first = task.TouchPages(count);
  EXPECT_EQ(PagesOf(Only<Sample>(event.ReadBackward()), first),
            Sequence(count - 1, Capacity(2), -1));
}

DEFINE_CASE(overwrite, writable_backward_ring_keeps_the_oldest) {
  Task& task = rig.Spawn();
  TestEvent event = OpenBackward(rig, task, 1, Mode::kKeep);
  const Address first = task.TouchPages(Capacity(1) + 20);
  EXPECT_EQ(PagesOf(Only<Sample>(event.ReadBackward()), first),
            Sequence(Capacity(1) - 1, Capacity(1), -1));
}

DEFINE_CASE(overwrite, pause_holds_a_snapshot) {
  Task& task = rig.Spawn();
  TestEvent event = OpenBackward(rig, task, 1);
  const Address first = task.TouchPages(3);
  event.Pause(true);
  task.TouchPages(2 * Capacity(1));
  EXPECT_EQ(PagesOf(Only<Sample>(event.ReadBackward()), first), (Numbers{2, 1, 0}));
}

DEFINE_CASE(overwrite, other_records_and_heirs_go_backward_too) {
  const Founder founder(rig);
  TestEvent event = rig.Open(Dummy({"comm", "write_backward", "inherit"}), founder.target());
  event.Map(1, Mode::kOverwrite);
  founder.task.Fork().Rename("worker");
  EXPECT_EQ(TypesOf(event.ReadBackward()), "COMM FORK");
}

DEFINE_CASE(overwrite, read_only_forward_ring_never_fills) {
  Task& task = rig.Spawn();
  TestEvent event = rig.Open(Faults(), task);
  event.Map(1, Mode::kOverwrite);
  task.TouchPages(3 * Capacity(1));
  EXPECT_EQ(event.ring().head(), 3 * Capacity(1) * kSampleSize);
}

}  // namespace
}  // namespace perfrig
