#include "harness/core/perfdata/reader.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/stat.h>

#include <thread>

#include "harness/core/base/files.h"
#include "harness/core/perfdata/example_bytes.h"
#include "harness/core/perfdata/sample_reader.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using example::AttrSpec;
using example::Builder;
using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<uint64_t>;

struct Seen {
  Numbers times;
  Numbers periods;
  Numbers events;
  std::vector<Numbers> callchains;
  std::string status;
};

Seen Read(Result<Reader> reader) {
  Seen seen;
  if (!reader) return {.status = ErrorOf(reader)};
  SampleReader samples(*reader);
  while (const Entry* entry = samples.Next()) {
    if (entry->view.type != RecordType::kSample) continue;
    seen.times.push_back(samples.sample().time);
    seen.periods.push_back(samples.sample().period);
    seen.events.push_back(entry->event->index);
    seen.callchains.push_back(samples.sample().callchain.ToVector());
  }
  seen.status = samples.status() ? "" : ErrorOf(samples.status());
  return seen;
}

Seen Read(const std::string& bytes, RecordOrder order = RecordOrder::kTime) {
  return Read(Reader::FromBytes(AsBytes(bytes), order));
}

class ReaderTest : public testing::TestWithParam<bool> {
 protected:
  std::string Samples(const Numbers& times) const {
    std::string records;
    for (const uint64_t time : times) records += time == 0 ? b_.Round() : b_.Sample(time);
    return records;
  }

  const Builder b_{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(BigEndian, ReaderTest, testing::Bool());

TEST_P(ReaderTest, FindsEachSamplesEventInFilesAndPipesWithAnyAttrSize) {
  const std::string records = b_.Sample(1, 21) + b_.Sample(2, 10) + b_.Sample(3, 1024 + 10);
  for (const uint32_t size : {64, 80, 136, 176, 256}) {
    const std::vector<AttrSpec> attrs = {{.ids = {10, 11}, .size = size},
                                         {.ids = {21, 1034}, .size = size}};
    for (const std::string& bytes : {b_.File(attrs, records), b_.Pipe(attrs, records)}) {
      const Seen seen = Read(bytes);
      EXPECT_THAT(seen.events, ElementsAre(1, 0, 1)) << size;
      EXPECT_EQ(seen.status, "");
    }
  }
}

TEST_P(ReaderTest, ReadsTheFirstMagic) {
  EXPECT_THAT(Read(b_.File({{}}, Samples({5, 4})).replace(0, 8, "PERFFILE")).times,
              ElementsAre(4, 5));
}

TEST_P(ReaderTest, AnUnknownIdIsNotTakenForTheFirstEvent) {
  const Seen seen = Read(b_.File({{{10}}, {{20}}}, b_.Sample(1, 99) + b_.Sample(2, 20)));
  EXPECT_THAT(seen.times, ElementsAre(2));
  EXPECT_THAT(seen.status, HasSubstr("belongs to none of the events (at offset 0x198)"));
}

TEST_P(ReaderTest, SortsARoundAtATime) {
  // 5 comes two markers after 20 was seen, which is too late.
  const std::string bytes = b_.File({{}}, Samples({20, 10, 0, 15, 30, 0, 5, 25}));
  EXPECT_THAT(Read(bytes).times, ElementsAre(10, 15, 20, 5, 25, 30));
  EXPECT_THAT(Read(bytes, RecordOrder::kStored).times, ElementsAre(20, 10, 15, 30, 5, 25));
}

TEST_P(ReaderTest, KeepsTheStoredOrderWithoutSampleIdAll) {
  EXPECT_THAT(Read(b_.File({{.flags = {}}}, Samples({2, 1}))).times, ElementsAre(2, 1));
}

TEST_P(ReaderTest, JoinsRecordsThatAreSplitAcrossCompressedOnes) {
  const std::string stream = Builder::ZstdStart() + Builder::ZstdBlock(Samples({3, 1, 2}));
  for (size_t cut = 1; cut < stream.size(); ++cut) {
    const std::string rest = stream.substr(cut);
    const std::string records =
        b_.Record(81, stream.substr(0, cut)) + b_.Sample(4) +
        b_.Record(83, b_.Words({rest.size()}) + Builder::Padded(rest, AlignUp(rest.size(), 8)));
    const Seen seen = Read(b_.Pipe({{}}, records));
    ASSERT_THAT(seen.times, ElementsAre(1, 2, 3, 4)) << cut;
    ASSERT_EQ(seen.status, "");
  }
}

TEST_P(ReaderTest, RefusesACompressionBomb) {
  // Each block is one byte 128 Ki times over, which reads as records of an unknown type.
  std::string stream = Builder::ZstdStart();
  for (int i = 0; i < 16000; ++i) stream += Builder().Number((128 << 10) << 3 | 2, 3) + '\x70';
  EXPECT_THAT(Read(b_.Pipe({{}}, b_.Record(81, stream))).status, HasSubstr("past the limit"));
}

TEST_P(ReaderTest, StepsOverAuxDataAndUnknownRecords) {
  const std::string aux = b_.Record(71, b_.Words({24, 0, 0, 0, 0})) + std::string(24, '\0');
  const Seen seen =
      Read(b_.File({{}}, b_.Sample(1) + aux + b_.Record(32775, "12345678") + b_.Sample(2)));
  EXPECT_THAT(seen.times, ElementsAre(1, 2));
  EXPECT_EQ(seen.status, "");
}

TEST_P(ReaderTest, ACutAnywhereGivesEveryWholeRecordAndAnError) {
  const std::string records = Samples({1, 2, 3});
  const std::string bytes = b_.File({{}}, records, {{3, b_.Text("host")}});
  const size_t start = bytes.find(records);
  for (size_t size = 0; size < bytes.size(); ++size) {
    const Seen seen = Read(bytes.substr(0, size));
    ASSERT_NE(seen.status, "") << size;
    const size_t whole = std::min<size_t>(3, size < start ? 0 : (size - start) / 40);
    ASSERT_EQ(seen.times.size(), whole) << size;
    if (size >= start && whole < 3) {
      ASSERT_THAT(seen.status, HasSubstr(fmt::format("offset {:#x}", start + whole * 40)));
    }
  }
}

TEST_P(ReaderTest, ACutPipeIsNotTakenForItsEnd) {
  const std::string bytes = b_.Pipe({{}}, Samples({1, 2}));
  const Seen seen = Read(bytes.substr(0, bytes.size() - 1));
  EXPECT_THAT(seen.times, ElementsAre(1));
  EXPECT_THAT(seen.status, HasSubstr("truncated"));
}

TEST_P(ReaderTest, ReadsWhatAKilledRecorderLeftButNoErrorInAnEmptyRecording) {
  const std::string empty = b_.File({{}}, "", {{3, b_.Text("host")}});
  EXPECT_EQ(Read(empty).status, "");
  const Seen seen = Read(empty.substr(0, 104 + 144) + Samples({2, 1}) + "\x09");
  EXPECT_THAT(seen.times, ElementsAre(1, 2));
  EXPECT_THAT(seen.status, HasSubstr("killed"));
}

TEST_P(ReaderTest, AGroupReadBecomesOneSampleForEachCounterThatMoved) {
  constexpr uint64_t kIdAndGroup = 4 | 8;
  AttrSpec leader{{10},
                  example::kIp | example::kTid | example::kTime | example::kId | example::kRead,
                  kIdAndGroup};
  AttrSpec member = leader;
  member.ids = {20};
  const Seen seen = Read(b_.File({leader, member}, b_.Sample(1, 10, {2, 100, 10, 7, 20}) +
                                                       b_.Sample(2, 10, {2, 250, 10, 7, 20}) +
                                                       b_.Sample(3, 10, {2, 300, 10, 9, 20})));
  EXPECT_THAT(seen.events, ElementsAre(0, 1, 0, 0, 1));
  EXPECT_THAT(seen.periods, ElementsAre(100, 7, 150, 50, 2));
}

TEST_P(ReaderTest, ADeferredCallchainJoinsTheSamplesOfItsThreadAndCookie) {
  constexpr uint64_t kKernel = uint64_t{0} - 128;
  constexpr uint64_t kUser = uint64_t{0} - 512;
  constexpr uint64_t kDeferred = uint64_t{0} - 640;
  const AttrSpec attr{.sample_type = AttrSpec().sample_type | example::kChain,
                      .flags = {example::kSampleIdAll, example::kDeferCallchain}};
  const std::string records = b_.Sample(1, 0, {4, kKernel, 0xa, kDeferred, 77}) +
                              b_.Sample(2, 0, {4, kKernel, 0xb, kDeferred, 77}, 8) +
                              b_.Sample(3, 0, {4, kKernel, 0xc, kDeferred, 76}) +
                              b_.Record(22, b_.Words({77, 2, 0x10, 0x20}) + b_.Trailer(4));
  const Seen seen = Read(b_.File({attr}, records));
  EXPECT_THAT(seen.times, ElementsAre(1, 3, 2));
  EXPECT_THAT(seen.callchains, ElementsAre(Numbers{kKernel, 0xa, kUser, 0x10, 0x20},
                                           Numbers{kKernel, 0xc}, Numbers{kKernel, 0xb}));
}

TEST_P(ReaderTest, DecodesFeaturesAndKeepsUnknownOnes) {
  const AttrSpec attr{{10}};
  const std::string build_id =
      b_.Record(0,
                b_.U32(-1) + Builder::Padded("\x01\x02\x03", 20) + Builder::Padded("\x03", 4) +
                    Builder::Padded("/lib", 12),
                0x8002);
  const std::string bytes = b_.File({attr}, b_.Round(),
                                    {{2, build_id},
                                     {3, b_.Text("host")},
                                     {7, b_.U32(8) + b_.U32(6)},
                                     {11, b_.U32(2) + b_.Text("perf") + b_.Text("record")},
                                     {12, b_.U32(1) + b_.U32(128) + b_.Attr(attr) + b_.U32(1) +
                                              b_.Text("my-event") + b_.Words({10})},
                                     {16, b_.U32(1) + b_.U32(4) + b_.Text("cpu")},
                                     {17, b_.U32(1) + b_.Text("g") + b_.U32(0) + b_.U32(1)},
                                     {21, b_.Words({5, 9})},
                                     {29, b_.U32(1) + b_.U32(4) + b_.Words({11, 12})},
                                     {33, b_.U32(62) + b_.U32(3)},
                                     {129, "theirs"}});
  const Reader reader = ASSERT_OK(Reader::FromBytes(AsBytes(bytes)));
  const Features& features = reader.metadata().features;
  EXPECT_EQ(reader.metadata().events[0].name, "my-event");
  EXPECT_THAT(features.build_ids,
              ElementsAre(BuildIdEntry{CpuMode::kUser, Pid::kNone, "\x01\x02\x03", "/lib"}));
  EXPECT_EQ(features.hostname, "host");
  EXPECT_EQ(features.cpus, (CpuCounts{8, 6}));
  EXPECT_THAT(features.command_line, ElementsAre("perf", "record"));
  EXPECT_THAT(features.pmus, ElementsAre(PmuMapping{EventType::kRaw, "cpu"}));
  EXPECT_THAT(features.groups, ElementsAre(EventGroup{"g", 0, 1}));
  EXPECT_EQ(features.sample_times, (SampleTimes{5, 9}));
  EXPECT_EQ(features.clock_data, (ClockData{4, 11, 12}));
  EXPECT_EQ(features.elf_machine, (ElfMachine{62, 3}));
  EXPECT_EQ(features.opaque.at(Feature{129}), "theirs");
  EXPECT_TRUE(reader.metadata().damage.empty());
}

TEST(ReaderInputTest, ReadsTheFeatureBitsOfABigEndian32BitRecorder) {
  const Builder b{true};
  const std::string bytes =
      b.File({{}}, b.Round(), {{3, b.Text("mips")}}).replace(72, 8, b.U32(1 << 3) + b.U32(0));
  EXPECT_EQ(ASSERT_OK(Reader::FromBytes(AsBytes(bytes))).metadata().features.hostname, "mips");
}

// Long enough to go through many chunks, and to need the pass that looks ahead.
Numbers ManyTimes(uint64_t first) {
  Numbers times;
  for (uint64_t i = 0; i < 100'000; ++i) times.push_back(first + 2 * (i ^ 0xfff));
  return times;
}

std::string SamplesAt(const Numbers& times) {
  const std::string model = Builder().Sample(0);
  std::string records;
  for (const uint64_t time : times)
    records += std::string(model).replace(24, 8, Builder().Number(time, 8));
  return records;
}

TEST(ReaderInputTest, MergesTheFilesOfADirectoryAndNamesTheOneThatIsCut) {
  const TempFolder folder = ASSERT_OK(TempFolder::Create());
  const Builder b;
  Numbers times = ManyTimes(1);
  const Numbers others = ManyTimes(2);
  ASSERT_OK(WriteFile(folder / "data", b.File({{}}, b.Mmap(0, 1), {{24, b.Words({1})}})));
  ASSERT_OK(WriteFile(folder / "data.0", SamplesAt(times)));
  ASSERT_OK(WriteFile(folder / "data.1", SamplesAt(others) + "x"));
  times.insert(times.end(), others.begin(), others.end());
  std::sort(times.begin(), times.end());
  const Seen seen = Read(Reader::Open(folder.path()));
  EXPECT_TRUE(seen.times == times);
  EXPECT_THAT(seen.status,
              HasSubstr("/data.1: truncated: the input ends inside a record (at offset 0x3d0900)"));
}

TEST(ReaderInputTest, AFileThatIsMissingFromADirectoryIsNamed) {
  const TempFolder folder = ASSERT_OK(TempFolder::Create());
  const Builder b;
  ASSERT_OK(WriteFile(folder / "data", b.File({{}}, b.Mmap(0, 1), {{24, b.Words({1})}})));
  EXPECT_THAT(Read(Reader::Open(folder.path())).status, HasSubstr("data.0 are missing"));
  ASSERT_OK(WriteFile(folder / "data.0", b.Sample(2)));
  ASSERT_OK(WriteFile(folder / "data.2", b.Sample(1)));
  const Seen seen = Read(Reader::Open(folder / "data"));
  EXPECT_THAT(seen.times, ElementsAre(1, 2));
  EXPECT_THAT(seen.status, HasSubstr("data.1 are missing"));
}

TEST(ReaderInputTest, SortsALongRecordingWithoutRoundsInAFileOrAFifo) {
  const TempFolder folder = ASSERT_OK(TempFolder::Create());
  Numbers times = ManyTimes(10);
  times.insert(times.begin() + 80'000, 1);
  const std::string records = SamplesAt(times);
  std::sort(times.begin(), times.end());
  ASSERT_EQ(mkfifo((folder / "fifo").c_str(), 0600), 0);
  for (const std::string& bytes : {Builder().File({{}}, records), Builder().Pipe({{}}, records)}) {
    EXPECT_TRUE(Read(bytes).times == times);
    const std::jthread feeder([&] { EXPECT_OK(WriteFile(folder / "fifo", bytes)); });
    EXPECT_TRUE(Read(Reader::Open(folder / "fifo")).times == times);
  }
}

RC_GTEST_PROP(TimeSorterTest, ReleasesWhatAStableSortWould,
              (const std::vector<std::vector<uint8_t>>& batches)) {
  TimeSorter sorter;
  std::vector<RecordKey> model;
  uint64_t serial = 0;
  for (const std::vector<uint8_t>& batch : batches) {
    for (const uint8_t time : batch)
      sorter.Add(model.emplace_back(RecordKey{time, nullptr, serial++ & UINT32_MAX, 0}));
    std::stable_sort(model.begin(), model.end(), [](auto& a, auto& b) { return a.time < b.time; });
    RC_ASSERT(sorter.newest() == (model.empty() ? 0 : model.back().time));
    const uint64_t limit = *rc::gen::arbitrary<uint8_t>();
    std::vector<RecordKey> released;
    sorter.Release(limit, released);
    for (size_t i = 0; i < released.size(); ++i)
      RC_ASSERT(uint64_t{released[i].offset} == uint64_t{model[i].offset});
    RC_ASSERT(std::erase_if(model, [&](auto& key) { return key.time <= limit; }) ==
              released.size());
  }
}

}  // namespace
}  // namespace perfrig
