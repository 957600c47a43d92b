#include "harness/core/analysis/check.h"

#include <gmock/gmock.h>

#include "harness/core/analysis/header_text.h"
#include "harness/core/analysis/record_stats.h"
#include "harness/core/analysis/tracepoint_text.h"
#include "harness/core/perfdata/example_bytes.h"
#include "harness/core/perfdata/tracing_data.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using example::Builder;
using testing::HasSubstr;

const Builder kB;

// Of one event with id 10. The records start at 0x100, after 72 bytes that map their ips.
std::string FileOf(const std::string& records, const std::map<int, std::string>& features = {}) {
  return kB.File({{{10}}}, kB.Mmap(0x1000, 0x1000) + records, features);
}

std::string Found(const std::string& bytes) {
  Result<Reader> reader = Reader::FromBytes(AsBytes(bytes));
  if (!reader) return ErrorOf(reader);
  std::string text;
  for (const Finding& finding : CheckRecording(*reader).findings) {
    text +=
        fmt::format("{} {} {:#x};", SeverityName(finding.severity), finding.code, finding.offset);
  }
  return text;
}

TEST(CheckTest, FindsEachFaultOfARecordAtItsOffset) {
  const std::string late = kB.Sample(20) + kB.Round() + kB.Sample(30) + kB.Round();
  const std::pair<std::string, const char*> rows[] = {
      {kB.Sample(1, 10) + kB.Round(), ""},
      {kB.Sample(1, 11), "error unknown-id 0x148;"},
      {kB.Record(9, kB.Words({0x1000}), 2), "error short-record 0x148;"},
      {kB.Record(76, kB.Words({10})), "error short-record 0x148;"},
      {kB.Record(69, kB.Words({1, 11, 0, 0, 0})), "error unknown-id 0x148;"},
      {kB.Sample(1, 10, {0}), "error long-sample 0x148;"},
      {kB.Record(3, kB.Words({7}) + "12345678" + kB.Trailer(1)), "error unterminated-name 0x148;"},
      {kB.U32(9) + kB.U32(0), "error bad-framing 0x148;"},
      {kB.Sample(1).substr(0, 32), "error bad-framing 0x148;"},
      {kB.Record(81, "not zstd"), "error bad-compression 0x148;"},
      {kB.Record(81, Builder::ZstdStart()), "error undeclared-compression 0x148;"},
      {late + kB.Sample(10), "error out-of-order 0x1a8;"},
      {late + kB.Sample(10, 0, {}, 8), "warning late-record 0x1a8;"},
      {kB.Sample(1, 10, {}, 7, 0x2000), "warning unmapped-sample 0x148;"},
      {kB.Record(2, kB.Words({10, 5}) + kB.Trailer(1)), "warning lost 0x148;"},
      {kB.Record(5, kB.Words({1, 10, 10}) + kB.Trailer(1)), "warning throttled 0x148;"},
      {kB.Record(200), "note unknown-record 0x148;"}};
  for (const auto& [records, found] : rows) EXPECT_EQ(Found(FileOf(records)), found);
}

TEST(CheckTest, FindsEachFaultOfTheMetadata) {
  const std::string row = kB.Record(0, std::string(28, '\1') + Builder::Padded("/a", 4), 2);
  const std::pair<std::string, const char*> rows[] = {
      {FileOf("", {{2, row + row}}), ""},
      {FileOf("", {{2, row + std::string(40, '\0') + row}}), "error bad-build-id-table 0x180;"},
      {FileOf("", {{2, row.substr(0, 39)}}), "error bad-build-id-table 0x158;"},
      {FileOf("", {{3, "x"}, {5, kB.Text("6.1")}}), "error bad-feature 0x168;"},
      {FileOf("", {{3, "x"}}), "warning foreign-feature 0x158;"},
      {FileOf("", {{17, kB.U32(1) + kB.Text("g") + kB.U32(0) + kB.U32(2)}}),
       "error bad-group 0x158;"},
      {FileOf("", {{3, kB.Text("h")}}).replace(0x148, 8, kB.Words({0x100})),
       "error section-overlap 0x148;"},
      {FileOf("", {{3, kB.Text("h")}}).replace(0x150, 8, kB.Words({1 << 20})),
       "error truncated 0x148;"},
      {FileOf("", {{2, FileOf("").substr(0x70, 144)}}).replace(24, 8, kB.Words({0x158})),
       "warning overwritten-feature 0x158;"},
      {kB.File({{{10}}, {{10}}}, ""), "error duplicate-id 0x108;"},
      {kB.File({{{10}}, {{11}, example::kTid | example::kId}}, ""),
       "error ambiguous-events 0x108;"},
      {kB.File({{}}, "") + kB.Round(), "error unfinished 0x100;"}};
  for (const auto& [bytes, found] : rows) EXPECT_EQ(Found(bytes), found);
}

TEST(CheckTest, AddsUpLossAndCountsRecordsByType) {
  const std::string lost = kB.Record(2, kB.Words({10, 5}) + kB.Trailer(1));
  const std::string bytes =
      FileOf(lost + lost + kB.Record(13, kB.Words({3}) + kB.Trailer(2)) + kB.Sample(3));
  Reader reader = ASSERT_OK(Reader::FromBytes(AsBytes(bytes)));
  EXPECT_THAT(CheckRecording(reader).ToString(),
              HasSubstr("sound: 5 records, 1 samples, 10 records lost, 3 samples lost"));
  reader = ASSERT_OK(Reader::FromBytes(AsBytes(bytes)));
  const std::string text = RecordStatsText(CountRecords(reader));
  EXPECT_THAT(text, HasSubstr("                LOST events:          2  (40.0%)\n"));
  EXPECT_THAT(text, HasSubstr(" stats:\n              SAMPLE events:          1\n        "
                              "LOST_SAMPLES events:          3\n"));
}

TEST(HeaderTextTest, ShowsTheTopologiesOnlyOnRequest) {
  const std::string bytes = FileOf(
      "", {{3, kB.Text("host")}, {14, kB.U32(1) + kB.U32(0) + kB.Words({8, 4}) + kB.Text("0-3")}});
  const Reader reader = ASSERT_OK(Reader::FromBytes(AsBytes(bytes)));
  EXPECT_THAT(HeaderText(reader.metadata()),
              HasSubstr("# hostname : host\n# NUMA_TOPOLOGY info available, use -I to display\n"));
  EXPECT_THAT(HeaderText(reader.metadata(), true),
              HasSubstr("# node0 meminfo  : total = 8 kB, free = 4 kB\n# node0 cpu list : 0-3\n"));
}

TEST(HeaderTextTest, ListsOnlyTheMemoryBlocksThatTheBitmapHas) {
  // One node, which claims far more blocks than the 64 bits that follow.
  const std::string bytes = FileOf("", {{22, kB.Words({1, 4096, 1, 0, 1 << 30, 64, 0b1011})}});
  const Reader reader = ASSERT_OK(Reader::FromBytes(AsBytes(bytes)));
  EXPECT_THAT(HeaderText(reader.metadata(), true), HasSubstr("#    0 [12K]: 0-1,3\n"));
}

// Has one tracepoint, with the fields a and b.
Metadata TracedWith(std::string_view print, bool big_endian = false, int offset_of_b = 8) {
  const std::string format = fmt::format(
      "name: t\nID: 9\nformat:\n\tfield:unsigned short "
      "common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
      "\tfield:u32 a;\toffset:4;\tsize:4;\tsigned:0;\n\tfield:u32 "
      "b;\toffset:{};\tsize:4;\tsigned:0;\n\nprint fmt: {}\n",
      offset_of_b, print);
  Metadata metadata;
  metadata.features.tracing_data = EncodeTracingData(
      {.order = big_endian ? ByteOrder::big : ByteOrder::little, .formats = {{"s", format}}});
  return metadata;
}

std::string TextOf(TracepointText& text, uint32_t a, uint32_t b, bool big_endian = false) {
  const Builder builder{big_endian};
  const std::string raw =
      builder.Number(9, 2) + builder.Number(0, 2) + builder.U32(a) + builder.U32(b);
  return std::string(
      text.Of(Event::Of({.type = EventType::kTracepoint, .config = 9}), {.raw = AsBytes(raw)}));
}

std::string Traced(std::string_view print, uint32_t a, uint32_t b, bool big_endian = false,
                   int offset_of_b = 8) {
  const Metadata metadata = TracedWith(print, big_endian, offset_of_b);
  TracepointText text(metadata, [](Address address) {
    return KernelFunction{"wake", address - 2};
  });
  return TextOf(text, a, b, big_endian);
}

TEST(TracepointTextTest, ARepeatedRecordFollowsTheKernelsFunctions) {
  const Metadata metadata = TracedWith(R"("%ps %u", REC->a, REC->b)");
  std::string name = "old";
  TracepointText text(metadata, [&](Address address) { return KernelFunction{name, address}; });
  for (uint32_t i = 0; i < 60'000; ++i) {
    ASSERT_EQ(TextOf(text, 1, i % 20'000), fmt::format("old {}", i % 20'000));
  }
  name = "new";
  text.ForgetFunctions();
  EXPECT_EQ(TextOf(text, 1, 19'999), "new 19999");
}

TEST(TracepointTextTest, PrintsFieldsAndFunctionsInEitherByteOrder) {
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(
        Traced(R"("%u %s %pS", REC->a / REC->b, __print_symbolic(REC->b, {3, "three"}), REC->a)",
               300, 3, big_endian),
        "100 three wake+0x2");
  }
}

TEST(TracepointTextTest, SurvivesWhatWouldCrashLibtraceevent) {
  EXPECT_EQ(Traced(R"("%u", REC->a / REC->b)", 1, 0), "[FAILED TO PARSE]");
  EXPECT_EQ(Traced(R"("%u", REC->a / 0)", 1, 1), "[FAILED TO PARSE]");
  EXPECT_EQ(Traced(R"("%s", __print_hex(REC->a, REC->b))", 1, 0x7fffffff), "[FAILED TO PARSE]");
  EXPECT_EQ(Traced(R"("%u", REC->b)", 1, 1, false, 2'000'000'000), "[FAILED TO PARSE]");
}

}  // namespace
}  // namespace perfrig
