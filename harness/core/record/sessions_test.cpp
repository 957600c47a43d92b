// Counting and recording on the mock kernel, which has the hardware that this host may lack.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <linux/perf_event.h>
#include <rapidcheck/gtest.h>

#include <numeric>

#include "fakes/kernel/mock_kernel.h"
#include "fakes/kernel/scripted_kernel.h"
#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "harness/core/events/event_parser.h"
#include "harness/core/perfdata/sample_reader.h"
#include "harness/core/record/counting_session.h"
#include "harness/core/record/open_fallbacks.h"
#include "harness/core/record/recording_session.h"
#include "harness/suite/hardware/hardware_models.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using testing::_;
using testing::AnyNumber;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Return;

constexpr uint64_t kMillisecond = 1'000'000;

// A mock kernel with one task, behind a Google Mock that passes every call on.
struct Stand {
  explicit Stand(std::string_view hardware)
      : mock(FindHardwareModel(FixtureFiles::Load().value(), hardware).value()),
        task(mock.machine().Spawn(Pid{100}, "worker")) {
    kernel.DelegateTo(mock);
  }

  std::vector<GroupSpec> Parse(std::string_view text) const {
    return ParseEvents(text, mock).value();
  }
  SessionTarget target() const { return {{task.tid}}; }

  void Retire(uint64_t instructions, uint64_t milliseconds = 1) {
    Work work{.nanoseconds = milliseconds * kMillisecond, .position = {{Address{0x1000}}}};
    work[Quantity::kInstructions] = work[Quantity::kCycles] = work[Quantity::kBranches] =
        instructions;
    mock.machine().Execute(task, work);
    mock.machine().Sleep(task);
  }

  void Fault(uint64_t first, uint64_t count) {
    for (uint64_t i = first; i < first + count; ++i) mock.machine().PageFault(task, Address{i});
  }

  MockKernel mock;
  MockTask& task;
  testing::NiceMock<ScriptedKernel> kernel;
};

std::vector<uint64_t> Values(CountingSession& session) {
  std::vector<uint64_t> values;
  const std::vector<CountRow> rows = session.TakeCounts().value();
  for (const CountRow& row : rows) values.push_back(row.count.value);
  return values;
}

TEST(Counting, OnlyBetweenStartAndStopAndEachCountOnce) {
  Stand stand("intel");
  auto session = ASSERT_OK(
      CountingSession::Open(stand.kernel, stand.Parse("{instructions,faults}"), stand.target()));
  stand.Retire(1000);
  EXPECT_OK(session.Start());
  stand.Retire(200);
  stand.Fault(1, 3);
  EXPECT_THAT(Values(session), ElementsAre(200, 3));
  stand.Retire(50);
  EXPECT_OK(session.Stop());
  stand.Retire(1000);
  EXPECT_THAT(Values(session), ElementsAre(50, 0));
}

TEST(Counting, MultiplexedCountsAreScaled) {
  Stand stand("amd");
  auto session = ASSERT_OK(CountingSession::Open(
      stand.kernel, stand.Parse("{branches,branches,branches,branches},{cycles,cycles,cycles}"),
      stand.target()));
  EXPECT_OK(session.Start());
  stand.Retire(1'000'000, 100);
  for (const CountRow& row : ASSERT_OK(session.TakeCounts())) {
    EXPECT_NEAR(row.count.value, 1'000'000, 2000);
    EXPECT_NEAR(row.count.unscaled, 500'000, 50'000);
  }
}

TEST(Counting, EachCoreTypeCountsItsOwnWork) {
  Stand stand("hybrid");
  auto session = ASSERT_OK(CountingSession::Open(stand.kernel, stand.Parse("instructions"), {}));
  EXPECT_OK(session.Start());
  stand.Retire(700);
  stand.mock.machine().Migrate(stand.task, Cpu{3});
  stand.Retire(40);
  EXPECT_EQ(session.events()[0].spec.name, "cpu_atom/instructions/");
  EXPECT_THAT(Values(session), ElementsAre(40, 700));
}

TEST(Counting, AnUnsupportedLeaderLeavesItsGroupCounting) {
  Stand stand("no-pmu");
  auto session = ASSERT_OK(
      CountingSession::Open(stand.kernel, stand.Parse("{cycles,faults}"), stand.target()));
  EXPECT_OK(session.Start());
  stand.Fault(1, 5);
  EXPECT_THAT(session.events()[0].unsupported.value().message, HasSubstr("no hardware PMU"));
  EXPECT_THAT(Values(session), ElementsAre(0, 5));
}

TEST(Counting, OnlyAWeakGroupSplits) {
  Stand stand("intel");
  const std::string five = "{branches,branches,branches,branches,branches}";
  const auto strict =
      ASSERT_OK(CountingSession::Open(stand.kernel, stand.Parse(five), stand.target()));
  EXPECT_THAT(strict.events()[4].unsupported.value().message, HasSubstr(":W lets it split"));
  const auto weak =
      ASSERT_OK(CountingSession::Open(stand.kernel, stand.Parse(five + ":W"), stand.target()));
  EXPECT_TRUE(weak.events()[4].leads && !weak.events()[4].unsupported);
}

TEST(Counting, AThreadThatEndedMeanwhileIsLeftOut) {
  Stand stand("intel");
  const auto session =
      ASSERT_OK(CountingSession::Open(stand.kernel, stand.Parse("cs"), {{Tid{99}, Tid{100}}}));
  EXPECT_EQ(session.events()[0].instances.size(), 1);
  EXPECT_THAT(ErrorOf(CountingSession::Open(stand.kernel, stand.Parse("cs"), {{Tid{99}}})),
              HasSubstr("there is no thread 99"));
}

TEST(Counting, AFailureClosesWhatWasOpened) {
  Stand stand("intel");
  EXPECT_CALL(stand.kernel, Open)
      .WillOnce(Return(EventFd{7}))
      .WillOnce(Return(FailErrno("perf_event_open", EMFILE)));
  EXPECT_CALL(stand.kernel, Close(EventFd{7})).WillOnce(Return(Result<void>()));
  EXPECT_THAT(
      ErrorOf(CountingSession::Open(stand.kernel, stand.Parse("cs,faults"), stand.target())),
      HasSubstr("raise ulimit -n"));
}

void RefuseWhen(Stand& stand, bool (*refused)(const Attr*), int error_number) {
  ON_CALL(stand.kernel, Open(testing::Truly(refused), _))
      .WillByDefault(Return(FailErrno("perf_event_open", error_number)));
}

TEST(Fallbacks, AnUnprivilegedUserCountsUserSpaceUnlessTheKernelWasAskedFor) {
  Stand stand("intel");
  stand.mock.caller().privileged = false;
  EventSpec plain = stand.Parse("cycles")[0].events[0];
  EXPECT_OK(OpenWithFallbacks(stand.kernel, plain, {}));
  EXPECT_EQ(plain.name, "cycles:u");
  EventSpec asked = stand.Parse("cycles:uk")[0].events[0];
  EXPECT_EQ(ErrnoOf(OpenWithFallbacks(stand.kernel, asked, {})), EACCES);
}

TEST(Fallbacks, AGuardedKernelCallchainIsGivenUp) {
  Stand stand("intel");
  RefuseWhen(
      stand, [](const Attr* attr) { return !attr->exclude_callchain_kernel; }, EACCES);
  EventSpec event = stand.Parse("faults/period=1/u")[0].events[0];
  event.attr.sample_type = SampleField::kCallchain;
  EXPECT_OK(OpenWithFallbacks(stand.kernel, event, {}));
  EXPECT_EQ(event.name, "faults/period=1/u");
}

TEST(Fallbacks, OnlyWhatIsRefusedIsGivenUp) {
  Stand stand("intel");
  RefuseWhen(
      stand, [](const Attr* attr) { return attr->exclude_guest != 0; }, EINVAL);
  RefuseWhen(
      stand, [](const Attr* attr) { return attr->precise_ip == 3; }, EOPNOTSUPP);
  EventSpec event = stand.Parse("cycles/period=1000/uP")[0].events[0];
  event.attr.read_format = ReadField::kLost;
  EXPECT_OK(OpenWithFallbacks(stand.kernel, event, {}));
  EXPECT_EQ(+event.attr.precise_ip, 2);
  EXPECT_EQ(event.attr.read_format, ReadField::kLost);
}

TEST(Fallbacks, AnOlderArmKernelGetsThePmusOwnCode) {
  Stand stand("big-little");
  RefuseWhen(
      stand, [](const Attr* attr) { return attr->config >> 32 != 0; }, ENOENT);
  EventSpec event = stand.Parse("instructions")[1].events[0];
  EXPECT_OK(OpenWithFallbacks(stand.kernel, event, {}));
  EXPECT_EQ(std::pair(Raw(event.attr.type), event.attr.config), std::pair(9U, uint64_t{8}));
}

struct Recorded {
  RecordingSummary summary;
  std::vector<std::string> names;
  std::vector<uint64_t> addresses;  // Of each sample's data.
};

// `work` is given a function that lets the recorder collect.
Result<Recorded> RecordOn(Stand& stand, std::string_view events, RecordingOptions options,
                          const std::function<void(std::function<void()>)>& work) {
  const TempFolder folder = PERFRIG_TRY(TempFolder::Create());
  const auto file = PERFRIG_TRY(FileDescriptor::Open(folder / "a.data", O_WRONLY | O_CREAT));
  options.sampling.extra_fields |= SampleField::kAddr;
  auto session = PERFRIG_TRY(RecordingSession::Open(
      stand.kernel, events.empty() ? std::vector<GroupSpec>() : stand.Parse(events), stand.target(),
      options));
  PERFRIG_TRY(session.Start(file.get()));
  work([&] { EXPECT_OK(session.Collect()); });
  Recorded recorded{PERFRIG_TRY(session.Finish())};
  Reader reader = PERFRIG_TRY(Reader::Open(folder / "a.data"));
  for (const Event& event : reader.metadata().events) recorded.names.push_back(event.name);
  SampleReader samples(reader);
  while (const Entry* entry = samples.Next()) {
    if (entry->view.type == RecordType::kSample)
      recorded.addresses.push_back(Raw(samples.sample().addr));
  }
  PERFRIG_TRY(samples.status());
  return recorded;
}

std::vector<uint64_t> Numbers(uint64_t first, uint64_t count) {
  std::vector<uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

// A one-page ring holds 85 of these samples, and their size does not divide it.
RC_GTEST_PROP(Recording, KeepsEverySampleHoweverTheRingWraps, (bool compressed)) {
  const auto bursts = *rc::gen::resize(
      12, rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, 80))));
  Stand stand("no-pmu");
  uint64_t total = 0;
  const RecordingOptions options{
      .ring_pages = 1, .compression = compressed ? std::optional(Compression()) : std::nullopt};
  const auto recorded = RecordOn(stand, "faults/period=1/", options, [&](auto collect) {
    for (const int burst : bursts) {
      stand.Fault(1 + std::exchange(total, total + burst), burst);
      collect();
    }
  });
  RC_ASSERT(recorded.value().addresses == Numbers(1, total));
}

TEST(Recording, SamplesAndLossesAddUp) {
  Stand stand("no-pmu");
  const Recorded recorded = ASSERT_OK(
      RecordOn(stand, "faults/period=1/", {.ring_pages = 1}, [&](auto) { stand.Fault(1, 5000); }));
  EXPECT_GT(recorded.summary.lost, 0);
  EXPECT_EQ(recorded.addresses.size() + recorded.summary.lost, 5000);
}

TEST(Recording, AnOverwrittenRingGivesTheNewestSamplesInOrder) {
  Stand stand("no-pmu");
  const Recorded recorded = ASSERT_OK(RecordOn(
      stand, "faults/period=1,overwrite/", {.ring_pages = 1}, [&](auto) { stand.Fault(1, 5000); }));
  const size_t fitting = PageSize() / 48;
  EXPECT_EQ(recorded.addresses, Numbers(5001 - fitting, fitting));
}

TEST(Recording, TheDefaultEventSuitsTheMachine) {
  const std::pair<const char*, std::vector<std::string>> kDefaults[] = {
      {"intel", {"cycles:P", "dummy:u"}},
      {"hybrid", {"cpu_atom/cycles/P", "cpu_core/cycles/P", "dummy:u"}},
      {"no-pmu", {"cpu-clock", "dummy:u"}}};
  for (const auto& [hardware, names] : kDefaults) {
    Stand stand(hardware);
    const Recorded recorded =
        ASSERT_OK(RecordOn(stand, "", {}, [&](auto) { stand.Retire(20'000'000, 10); }));
    EXPECT_EQ(recorded.names, names);
    EXPECT_NEAR(recorded.summary.samples, 40, 3) << hardware;
  }
}

TEST(Recording, DefaultRingsShrinkToWhatMayBeLockedAndChosenOnesDoNot) {
  Stand stand("no-pmu");
  ON_CALL(stand.kernel, Map(_, testing::Field(&MapArguments::size, testing::Gt(3 * PageSize()))))
      .WillByDefault(Return(FailErrno("mmap", EPERM)));
  EXPECT_OK(RecordOn(stand, "cpu-clock", {}, [](auto) {}));
  EXPECT_THAT(ErrorOf(RecordOn(stand, "cpu-clock", {.ring_pages = 4}, [](auto) {})),
              HasSubstr("perf_event_mlock_kb"));
}

TEST(Recording, RingsExistBeforeAnyEventIsEnabled) {
  Stand stand("no-pmu");
  EXPECT_CALL(stand.kernel, Ioctl).Times(AnyNumber());
  const testing::Expectation mapped = EXPECT_CALL(stand.kernel, Map).Times(2);
  const testing::Expectation shared =
      EXPECT_CALL(stand.kernel, Ioctl(_, PERF_EVENT_IOC_SET_OUTPUT, _)).Times(2).After(mapped);
  EXPECT_CALL(stand.kernel, Ioctl(_, PERF_EVENT_IOC_ENABLE, _))
      .Times(testing::AtLeast(4))
      .After(shared);
  EXPECT_CALL(stand.kernel, Unmap).Times(2);
  EXPECT_OK(RecordOn(stand, "cpu-clock", {}, [](auto) {}));
}

TEST(Recording, AnInterruptedPollIsNoError) {
  Stand stand("no-pmu");
  EXPECT_CALL(stand.kernel, Poll).WillOnce(Return(FailErrno("poll", EINTR)));
  EXPECT_OK(RecordOn(stand, "cpu-clock", {}, [](auto collect) { collect(); }));
}

TEST(Scaling, NeitherOverflowsNorDividesByZero) {
  EXPECT_EQ(ScaledCount(uint64_t{1} << 50, uint64_t{3} << 40, uint64_t{1} << 40),
            uint64_t{3} << 50);
  EXPECT_EQ(ScaledCount(5, 10, 0), 0);
}

}  // namespace
}  // namespace perfrig
