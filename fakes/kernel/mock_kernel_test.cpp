// What the kernel suites cannot show, since Linux gives no exact answer to hold it against.
#include "fakes/kernel/mock_kernel.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "fakes/kernel/scripted_kernel.h"
#include "harness/core/base/files.h"
#include "harness/core/record/ring_buffer.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

constexpr uint64_t kMillisecond = 1'000'000;
constexpr Attr kInstructions = {.config = PERF_COUNT_HW_INSTRUCTIONS,
                                .read_format = ReadField::kTimeEnabled | ReadField::kTimeRunning};

HardwareModel TwoCounters() {
  const PmuEventModel instructions = {.name = "instructions",
                                      .terms = "event=0xc0",
                                      .config = 0xc0,
                                      .counts = Quantity::kInstructions,
                                      .generic = PERF_COUNT_HW_INSTRUCTIONS};
  return {.cpus = 3,
          .pmus = {{.name = "cpu",
                    .cpus = {Cpu{0}, Cpu{1}},
                    .counters = 2,
                    .event_mask = 0xff,
                    .events = {instructions}}}};
}

struct Bench {
  OpenedEvent Open(const Attr& attr) { return OpenedEvent::Open(kernel, attr, {task.tid}).value(); }
  void Run(uint64_t nanoseconds) {
    kernel.machine().Execute(task, Work::Typical(nanoseconds, {.user_frames = {Address{0x1000}}}));
    kernel.machine().Sleep(task);
  }

  MockKernel kernel{TwoCounters()};
  MockTask& task = kernel.machine().Spawn(Pid{7}, "worker");
};

TEST(MockKernel, SharesItsCountersEvenly) {
  Bench bench;
  std::vector<OpenedEvent> events;
  for (int i = 0; i < 5; ++i) events.push_back(bench.Open(kInstructions));
  bench.Run(100 * kMillisecond);
  for (const OpenedEvent& event : events) {
    const CounterReading reading = ASSERT_OK(event.Read());
    EXPECT_EQ(reading.time_enabled, 100 * kMillisecond);
    EXPECT_EQ(reading.time_running, 40 * kMillisecond);
    EXPECT_EQ(ScaledCount(reading), 300 * kMillisecond);
  }
}

TEST(MockKernel, CountsNothingOnACpuThatThePmuLacks) {
  Bench bench;
  const OpenedEvent event = bench.Open(kInstructions);
  bench.Run(kMillisecond);
  bench.kernel.machine().Migrate(bench.task, Cpu{2});
  bench.Run(kMillisecond);
  EXPECT_EQ(ASSERT_OK(event.Read()),
            (CounterReading{2 * kMillisecond, kMillisecond, {{3 * kMillisecond}}}));
}

RC_GTEST_PROP(MockKernel, CountAndSamplesIgnoreHowTheWorkIsCut, ()) {
  const auto period = *rc::gen::inRange<uint64_t>(100'000, 1'000'000);
  const auto pieces = *rc::gen::container<std::vector<uint64_t>>(rc::gen::inRange(1, 300'000));
  Bench bench;
  const OpenedEvent event =
      bench.Open({.config = PERF_COUNT_HW_INSTRUCTIONS, .sample_period = period});
  RingBuffer ring = RingBuffer::Map(event, 4).value();
  uint64_t instructions = 0;
  for (const uint64_t nanoseconds : pieces) {
    bench.Run(nanoseconds);
    instructions += Work::Typical(nanoseconds)[Quantity::kInstructions];
  }
  RC_ASSERT(event.Count().value() == instructions);
  RC_ASSERT(ring.Drain().value().size() == instructions / period);
}

TEST(MockKernel, GivesTheSameBytesEveryTime) {
  const auto record = [] {
    Bench bench;
    const OpenedEvent event =
        bench.Open({.config = PERF_COUNT_HW_INSTRUCTIONS,
                    .sample_period = 4000,
                    .sample_type = SampleField::kTime | SampleField::kPeriod | SampleField::kId,
                    .freq = 1});
    RingBuffer ring = RingBuffer::Map(event, 4).value();
    bench.Run(20 * kMillisecond);
    return std::string(AsText(ring.Drain().value().bytes()));
  };
  EXPECT_THAT(record().size() / 32, testing::AllOf(testing::Ge(80), testing::Le(90)));
  EXPECT_EQ(record(), record());
}

TEST(MockKernel, LetsAnotherMappingSeeItsRing) {
  Bench bench;
  const OpenedEvent event =
      bench.Open({.config = PERF_COUNT_HW_INSTRUCTIONS, .sample_period = 300'000});
  const RingBuffer ring = ASSERT_OK(RingBuffer::Map(event, 1));
  void* page = mmap(nullptr, PageSize(), PROT_READ, MAP_SHARED,
                    ASSERT_OK(bench.kernel.RingDescriptor(event.fd())), 0);
  ASSERT_NE(page, MAP_FAILED);
  bench.Run(kMillisecond);
  EXPECT_EQ(static_cast<perf_event_mmap_page*>(page)->data_head, 10 * sizeof(RecordHeader));
  munmap(page, PageSize());
}

TEST(MockKernel, SaysWhatItDoesNotModel) {
  Bench bench;
  const Result<int> answer = bench.Open(kInstructions).Ioctl(PERF_EVENT_IOC_SET_BPF, 3);
  EXPECT_EQ(ErrnoOf(answer), ENOSYS);
  EXPECT_THAT(ErrorOf(answer), testing::HasSubstr("does not model BPF"));
  EXPECT_THAT(bench.kernel.unmodelled(), testing::ElementsAre("BPF"));
}

TEST(MockKernel, ShowsTheSameSysfsInMemoryAndOnDisk) {
  Bench bench;
  const TempFolder root = ASSERT_OK(TempFolder::Create());
  ASSERT_OK(WriteFileTree(FakeSystemFiles(bench.kernel.machine()), root.path()));
  const std::string devices = "/sys/bus/event_source/devices";
  EXPECT_THAT(ASSERT_OK(bench.kernel.ListFolder(devices)),
              testing::ElementsAre("breakpoint", "cpu", "software"));
  EXPECT_EQ(ASSERT_OK(bench.kernel.ReadFile(devices + "/cpu/cpus")), "0-1\n");
  EXPECT_EQ(ASSERT_OK(ReadFile(root.path() + devices + "/cpu/events/instructions")),
            "event=0xc0\n");
  EXPECT_EQ(ErrnoOf(bench.kernel.ReadFile(devices + "/cpu/nothing")), ENOENT);
  bench.kernel.machine().sysctls().max_stack = 5;
  EXPECT_EQ(ASSERT_OK(bench.kernel.ReadFile("/proc/sys/kernel/perf_event_max_stack")), "5\n");
}

TEST(MockKernel, ATreeOnDiskReplacesWhateverWasThere) {
  const TempFolder root = ASSERT_OK(TempFolder::Create());
  ASSERT_OK(WriteFileTree({{"/sys/a/kept", "1"},
                           {"/sys/a/twin", "1"},
                           {"/sys/a/spoilt", "2"},
                           {"/sys/a/to_folder", "3"},
                           {"/sys/b/c/gone", "4"}},
                          root.path()));
  ASSERT_OK(WriteFile(root / "sys/a/spoilt", "by a tool"));
  const FileTree wanted = {{"/sys/a/kept", "1"},
                           {"/sys/a/twin", "5"},
                           {"/sys/a/spoilt", "2"},
                           {"/sys/a/to_folder/new", "3"},
                           {"/sys/bb", "6"}};
  ASSERT_OK(WriteFileTree(wanted, root.path()));
  for (const auto& [path, text] : wanted) EXPECT_EQ(ASSERT_OK(ReadFile(root.path() + path)), text);
  EXPECT_EQ(ErrnoOf(ReadFile(root / "sys/b")), ENOENT);
}

TEST(ScriptedKernel, InjectsOneErrorAndChecksTheOrderOfCalls) {
  MockKernel mock(TwoCounters());
  testing::NiceMock<ScriptedKernel> kernel;
  kernel.DelegateTo(mock);
  const testing::InSequence in_order;
  EXPECT_CALL(kernel, Open).WillOnce(testing::Return(FailErrno("open", EMFILE)));
  EXPECT_CALL(kernel, Open);
  EXPECT_CALL(kernel, Close);
  EXPECT_EQ(ErrnoOf(OpenedEvent::Open(kernel, kInstructions)), EMFILE);
  EXPECT_OK(OpenedEvent::Open(kernel, kInstructions));
}

}  // namespace
}  // namespace perfrig
