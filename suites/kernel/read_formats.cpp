// Every read format, through read(2) and in a sample.
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum ReadField;

DEFINE_SUITE(read, "Reading a count, in every format", .on = kMock | kKernel,
             .needs = {"breakpoints"});

// What is left of a reading in a format that leaves fields out.
CounterReading InFormat(const CounterReading& reading, ReadFormat format) {
  ByteWriter out;
  EncodeCounterReading(format, reading, out);
  return Require("decode a reading", DecodeCounterReading(format, out.bytes()));
}

void ExpectSize(KernelRig& rig, const TestEvent& event, size_t size) {
  std::vector<std::byte> buffer(size + 64);
  EXPECT_EQ(Require("read an event", rig.kernel().Read(event.fd(), buffer)), size);
  EXPECT_EQ(Errno::Of(rig.kernel().Read(event.fd(), {buffer.data(), size})), kAccepted);
  EXPECT_EQ(Errno::Of(rig.kernel().Read(event.fd(), {buffer.data(), size - 1})), ENOSPC);
}

// Gives every field a value that no other has. The times of a third event are the reference.
void CheckFormat(KernelRig& rig, ReadFormat format) {
  Task& task = rig.SpawnOn(OtherCpu(rig));
  const Target target(task, SomeCpu(rig));
  const TestEvent timer = rig.Open(Reading(Dummy(), kTimes), target);
  TestEvent leader =
      rig.OpenRing(Reading(Sampling(Stores(0), 1, SampleField::kRead), format), target);
  TestEvent sibling = rig.OpenRing(Sampling(Stores(1), 1), target.In(leader));
  task.MoveTo(SomeCpu(rig));
  leader.Pause(true);
  task.Store(2, 0);
  sibling.Pause(true);
  task.Store(3, 1);
  leader.Pause(false);
  sibling.Pause(false);
  task.Store(4, 1);
  const CounterReading before = timer.Read();
  task.Store(9, 0);

  CounterReading expected = timer.Read();
  expected.values = {{11, leader.Id(), 2}};
  if (format.Has(kGroup)) expected.values.push_back({7, sibling.Id(), 3});
  expected = InFormat(expected, format);
  EXPECT_EQ(leader.Read(), expected);
  ExpectSize(rig, leader, CounterReadingSize(format, 2));

  CounterReading sampled = leader.Take<Sample>(9).back().read;
  EXPECT_EQ(sampled.values, expected.values);
  // A sample's times are from the moment of the store, and that was on the event's CPU.
  const auto expect_between = [](uint64_t start, uint64_t time, uint64_t end) {
    EXPECT_TRUE(start < time && time <= end) << time << " is outside " << start << " to " << end;
  };
  if (format.Has(kTimeEnabled)) {
    expect_between(before.time_enabled, sampled.time_enabled, expected.time_enabled);
  }
  if (format.Has(kTimeRunning)) {
    expect_between(before.time_running, sampled.time_running, expected.time_running);
  }
}

const bool kAddedFormats = [] {
  constexpr std::array kNames = {"enabled", "running", "id", "group", "lost"};
  for (uint64_t bits = 0; bits < 1 << kNames.size(); ++bits) {
    std::string name = "value";
    for (size_t bit = 0; bit < kNames.size(); ++bit) {
      if ((bits >> bit & 1) != 0) name += fmt::format("_{}", kNames[bit]);
    }
    const auto format = ReadFormat::FromBits(bits);
    const Declared lost = {.needs = {"abi.lost_count"}};
    AddCase("read", name, format.Has(kLost) ? lost : Declared(), {__FILE__, __LINE__},
            [format](KernelRig& rig) { CheckFormat(rig, format); });
  }
  return true;
}();

DEFINE_CASE(read, reading_does_not_clear) {
  const TestEvent event = rig.Open(Stores(), rig.self());
  rig.self().Store(3);
  EXPECT_EQ(event.Count(), 3);
  EXPECT_EQ(event.Count(), 3);
  rig.self().Store(4);
  EXPECT_EQ(event.Count(), 7);
}

DEFINE_CASE(read, member_without_the_group_format_reads_itself) {
  Task& task = rig.Spawn();
  const TestEvent leader = rig.Open(Reading(Stores(0), kGroup), task);
  const TestEvent sibling = rig.Open(Reading(Stores(1), kId), Target(task).In(leader));
  task.Store(2, 0);
  task.Store(5, 1);
  EXPECT_EQ(sibling.Read(), (CounterReading{.values = {{5, sibling.Id()}}}));
}

DEFINE_CASE(read, sampling_sibling_reads_the_leader_first) {
  Task& task = rig.Spawn();
  const TestEvent leader = rig.Open(Stores(0), task);
  TestEvent sibling = rig.OpenRing(
      Reading(Sampling(Stores(1), 3, SampleField::kRead), kGroup | kId), Target(task).In(leader));
  task.Store(5, 0);
  task.Store(3, 1);
  EXPECT_EQ(sibling.TakeOne<Sample>().read,
            (CounterReading{.values = {{5, leader.Id()}, {3, sibling.Id()}}}));
}

DEFINE_CASE(read, sample_grows_with_its_group) {
  Task& task = rig.Spawn();
  TestEvent leader = rig.OpenRing(Reading(Sampling(Stores(), 1, SampleField::kRead), kGroup), task);
  std::vector<TestEvent> siblings;
  for (size_t members = 1; members <= 3; ++members) {
    task.Store(1);
    EXPECT_EQ(leader.TakeOne<Sample>().read.values.size(), members);
    siblings.push_back(rig.Open(Dummy(), Target(task).In(leader)));
  }
  siblings.clear();
  task.Store(1);
  EXPECT_EQ(leader.TakeOne<Sample>().read.values.size(), 1);
}

DEFINE_CASE(read, unwritable_buffer_is_a_fault, .on = kKernel) {
  const std::span<std::byte> nowhere(static_cast<std::byte*>(nullptr), 64);
  for (const ReadFormat format : {ReadFormat(), ReadFormat(kGroup)}) {
    const TestEvent event = rig.Open(Reading(Dummy(), format), rig.self());
    EXPECT_EQ(Errno::Of(rig.kernel().Read(event.fd(), nowhere)), EFAULT);
  }
}

DEFINE_CASE(read, sample_times_include_children_that_have_exited, .needs = {"abi.inherited_read"}) {
  const Founder founder(rig);
  const Attr attr =
      Sampling(With(Stores(), {"inherit"}), 1, SampleField::kRead | SampleField::kTid);
  TestEvent event = rig.OpenRing(Reading(attr, kTimes), founder.target());
  Task& child = founder.task.Fork();
  child.SystemCall(1000);
  child.Exit();
  const CounterReading before = event.Read();
  founder.task.Store(1);
  const CounterReading sampled = event.TakeOne<Sample>().read;
  EXPECT_GT(sampled.time_enabled, before.time_enabled);
  EXPECT_GT(sampled.time_running, before.time_running);
}

}  // namespace
}  // namespace perfrig
