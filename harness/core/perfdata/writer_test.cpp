#include "harness/core/perfdata/writer.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "harness/core/perfdata/example_bytes.h"
#include "harness/core/perfdata/sample_reader.h"
#include "harness/core/perfdata/tracing_data.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using enum SampleField;
using example::Builder;

constexpr ByteOrder kOrders[] = {ByteOrder::little, ByteOrder::big};

Event ClockEvent(SampleType more = {}) {
  return Event::Of({.type = EventType::kSoftware,
                    .sample_period = 1000,
                    .sample_type = kIp | kTid | kTime | kId | more,
                    .sample_id_all = 1},
                   {EventId{10}});
}

Record SampleAt(uint64_t time, Words callchain = {}) {
  return {CpuMode::kUser, Sample{.ip = Address{0x1000},
                                 .pid = Pid{7},
                                 .tid = Tid{7},
                                 .time = time,
                                 .callchain = callchain}};
}

TEST(WriterTest, WritesTheBytesThatTheFormatDescribes) {
  for (const ByteOrder order : kOrders) {
    const Builder b{order == ByteOrder::big};
    const std::string records = b.Sample(5) + b.Round();
    for (const Container container : {Container::kFile, Container::kPipe}) {
      Writer writer =
          ASSERT_OK(Writer::ToMemory({ClockEvent()}, {.hostname = "host"}, {container, order}));
      ASSERT_OK(writer.Write(SampleAt(5)));
      ASSERT_OK(writer.FinishRound());
      const std::string feature = b.Record(80, b.Words({3}) + Builder::Padded(b.Text("host"), 72));
      EXPECT_EQ(ASSERT_OK(writer.Finish()), container == Container::kFile
                                                ? b.File({{{10}}}, records, {{3, b.Text("host")}})
                                                : b.Pipe({{{10}}}, feature + records));
    }
  }
}

TEST(WriterTest, AFileReadsAsKilledUntilItIsFinished) {
  const TempFolder folder = ASSERT_OK(TempFolder::Create());
  const FileDescriptor file = ASSERT_OK(FileDescriptor::Open(folder / "a", O_WRONLY | O_CREAT));
  Writer writer = ASSERT_OK(Writer::ToDescriptor(file.get(), {ClockEvent()}, {.hostname = "host"}));
  ASSERT_OK(writer.Write(SampleAt(5)));
  ASSERT_OK(writer.FinishRound());
  for (const bool finished : {false, true}) {
    if (finished) ASSERT_OK(writer.Finish());
    Reader reader = ASSERT_OK(Reader::Open(folder / "a"));
    int records = 0;
    while (reader.Next() != nullptr) ++records;
    EXPECT_EQ(records, 2);
    EXPECT_EQ(reader.status().has_value(), finished);
  }
}

RC_GTEST_PROP(WriterTest, SamplesComeBackFromEveryForm,
              (const std::vector<std::vector<uint64_t>>& chains)) {
  WriteOptions options{*rc::gen::element(Container::kFile, Container::kPipe),
                       *rc::gen::element(kOrders[0], kOrders[1])};
  if (*rc::gen::arbitrary<bool>()) {
    options.compression = {1, *rc::gen::element(RecordType::kCompressed, RecordType::kCompressed2),
                           *rc::gen::element<uint16_t>(1, 13, 500, 65535)};
  }
  Writer writer = *Writer::ToMemory({ClockEvent(kCallchain)}, {}, options);
  for (size_t i = 0; i < chains.size(); ++i) {
    RC_ASSERT(writer.Write(SampleAt(i + 1, chains[i])).has_value());
    if (*rc::gen::inRange(0, 4) == 0) RC_ASSERT(writer.FinishRound().has_value());
  }
  const std::string bytes = *writer.Finish();
  Reader reader = *Reader::FromBytes(AsBytes(bytes));
  SampleReader samples(reader);
  std::vector<std::vector<uint64_t>> read;
  while (const Entry* entry = samples.Next()) {
    if (entry->view.type == RecordType::kSample)
      read.push_back(samples.sample().callchain.ToVector());
  }
  RC_ASSERT(read == chains);
  RC_ASSERT(samples.status().has_value());
}

TEST(WriterTest, EveryFeatureComesBack) {
  const TracingData tracing{
      .page_header = "p", .formats = {{"sched", "name: wake\nID: 9\n"}}, .printk_formats = "k"};
  const Features features{
      .tracing_data = EncodeTracingData(tracing),
      .build_ids = {{CpuMode::kKernel, Pid::kNone, "0123456789", "[kernel.kallsyms]"}},
      .hostname = "h",
      .os_release = "r",
      .perf_version = "v",
      .arch = "a",
      .cpus = CpuCounts{2, 1},
      .cpu_description = "d",
      .cpu_id = "i",
      .total_memory_kb = 1,
      .command_line = {"perf", ""},
      .cpu_topology = CpuTopology{{"0-1"}, {"0", "1"}, {"0-1"}, {{1, 2, 3}, {4, 5, 6}}},
      .numa_nodes = {{1, 2, 3, "0-1"}},
      .branch_stack = true,
      .pmus = {{EventType::kRaw, "cpu"}},
      .groups = {{"g", 0, 1}},
      .aux_index = {{1, 2}},
      .stat = true,
      .caches = {{1, 64, 2, 3, "Data", "32K", "0"}},
      .sample_times = SampleTimes{1, 2},
      .memory_topology = MemoryTopology{4096, {{0, 65, {5, 1}}}},
      .clock_resolution_ns = 1,
      .directory_version = 1,
      .cpu_capabilities = {{"branches", "32"}},
      .clock_data = ClockData{1, 2, 3},
      .hybrid_cpus = {{"cpu_atom", "1"}},
      .pmu_capabilities = {{"cpu_atom", {{"a", "b"}}}},
      .elf_machine = ElfMachine{62, 1},
      .cache_line_size = 64,
      .opaque = {{Feature::kBpfBtf, "btf"}, {Feature{200}, "theirs"}}};
  for (const ByteOrder order : kOrders) {
    const Event event = Event::Of({.type = EventType::kTracepoint, .config = 9});
    const std::string bytes =
        ASSERT_OK(ASSERT_OK(Writer::ToMemory({event}, features, {.order = order})).Finish());
    const Reader reader = ASSERT_OK(Reader::FromBytes(AsBytes(bytes)));
    EXPECT_TRUE(reader.metadata().features == features);
    EXPECT_EQ(reader.metadata().events[0].name, "sched:wake");
  }
  EXPECT_TRUE(ASSERT_OK(DecodeTracingData(*features.tracing_data)) == tracing);
}

TEST(ToolRecordTest, EachComesBackAndIsRefusedWhenCutToItsHeader) {
  using Update = EventUpdateRecord::Kind;
  const std::vector<ToolRecord> records = {
      AttrRecord{ClockEvent().attr, {EventId{1}}},
      EventTypeRecord{1, "name"},
      TracingDataRecord{8},
      BuildIdEntry{CpuMode::kUser, Pid{3}, "id", "/a"},
      IdIndexRecord{{{EventId{1}, 2, 3, 4}}},
      AuxtraceInfoRecord{1, {2, 3}},
      AuxtraceRecord{1, 2, 3, 4, Tid{5}, Cpu{6}},
      AuxtraceErrorRecord{1, 2, Cpu{3}, Pid{4}, Tid{5}, Address{6}, 7, "lost"},
      ThreadMapRecord{{{5, "comm"}}},
      CpuMapRecord{{Cpu::kNone, Cpu{300}}},
      StatConfigRecord{{{StatConfigRecord::Key::kScale, 1}}},
      StatRecord{EventId{1}, 2, 3, 4, 5, 6},
      StatRoundRecord{StatRoundRecord::Kind::kFinal, 9},
      EventUpdateRecord{Update::kUnit, EventId{1}, "ms"},
      EventUpdateRecord{Update::kScale, EventId{1}, "", 0.25},
      EventUpdateRecord{Update::kCpus, EventId{1}, "", 0, {Cpu{2}}},
      TimeConvRecord{1, 2, 3, 4, 5, 1, 1},
      FeatureRecord{3, "12345678"},
      BpfMetadataRecord{"prog", {{"key", "value"}}},
      SchedstatCpuRecord{1, Cpu{2}, 15, 0, "12345678"},
      SchedstatDomainRecord{1, Cpu{2}, 15, 3, "12345678"}};
  for (const ByteOrder order : kOrders) {
    for (const ToolRecord& record : records) {
      ByteWriter out(order);
      ASSERT_OK(EncodeToolRecord(record, out));
      RecordView view = RecordView::Of(out.bytes(), order);
      EXPECT_TRUE(ASSERT_OK(DecodeToolRecord(view)) == record) << RecordTypeName(view.type);
      view.body = {};
      EXPECT_FALSE(DecodeToolRecord(view).has_value()) << RecordTypeName(view.type);
    }
  }
}

TEST(ToolRecordTest, ACpuMapMayBeAMaskOrARange) {
  const Builder b;
  const auto u16 = [&](uint64_t value) { return b.Number(value, 2); };
  const std::pair<std::string, std::vector<Cpu>> maps[] = {
      {u16(1) + u16(2) + u16(4) + b.U32(5) + b.U32(1), {Cpu{0}, Cpu{2}, Cpu{32}}},
      {u16(1) + u16(2) + u16(8) + b.U32(0) + b.Words({2, 1}), {Cpu{1}, Cpu{64}}},
      {u16(2) + u16(1) + u16(3) + u16(4), {Cpu::kNone, Cpu{3}, Cpu{4}}}};
  for (const auto& [body, cpus] : maps) {
    const std::string record = b.Record(74, body);
    EXPECT_EQ(std::get<CpuMapRecord>(
                  ASSERT_OK(DecodeToolRecord(RecordView::Of(AsBytes(record), ByteOrder::little))))
                  .cpus,
              cpus);
  }
}

}  // namespace
}  // namespace perfrig
