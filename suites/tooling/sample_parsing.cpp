// Every PERF_SAMPLE bit, through the codec and through a tool.
// fixtures/decoding/sample_parsing.yaml has the values that tools print.
#include <linux/perf_event.h>

#include "harness/subjects/tool/tool_rig.h"
#include "harness/suite/abi_items.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(sample_parsing, "Every field of a sample, in every layout", .on = kCore | kPerf);

constexpr uint64_t kRegisterMasks[] = {0x1, 0x3fff, 0x8000000000000001, UINT64_MAX};
constexpr uint64_t kReadFormats = uint64_t{Raw(ReadField::kLost)} << 1;

constexpr auto kWords = [] {
  std::array<uint64_t, 64> words = {};
  for (size_t i = 0; i < words.size(); ++i) words[i] = 0x0102030405060708 * (i + 1);
  return words;
}();
constexpr BranchEntry kBranches[] = {
    {.from = Address{0x211}, .to = Address{0x212}, .mispredicted = 1, .cycles = 0x8001, .type = 9},
    {.from = Address{0x213}, .to = Address{0x214}, .abort = 1, .speculation = 2, .privilege = 3}};

Words SomeWords(size_t count) { return std::span<const uint64_t>(kWords).first(count); }
Blob SomeBytes(size_t count) { return std::as_bytes(std::span(kWords)).first(count); }

CounterReading ReadingFor(ReadFormat format) {
  const auto if_has = [&](ReadField field, uint64_t value) {
    return format.Has(field) ? value : 0;
  };
  CounterReading reading = {if_has(ReadField::kTimeEnabled, 0x030a59d664fca7de),
                            if_has(ReadField::kTimeRunning, 0x011b6ae553eb98ed)};
  for (uint64_t i = 0; i < (format.Has(ReadField::kGroup) ? 3 : 1); ++i) {
    reading.values.push_back(
        {kWords[i], EventId{if_has(ReadField::kId, 101 + i)}, if_has(ReadField::kLost, 1 + i)});
  }
  return reading;
}

// Gives one bit's fields values that no other field has.
using Setter = void (*)(const Attr&, Sample&);
constexpr std::pair<SampleField, Setter> kFields[] = {
    {SampleField::kIp, [](const Attr&, Sample& s) { s.ip = Address{0x1010101010101010}; }},
    {SampleField::kTid, [](const Attr&, Sample& s) { s.pid = Pid{102}, s.tid = Tid{103}; }},
    {SampleField::kTime, [](const Attr&, Sample& s) { s.time = 0x1040104010401040; }},
    {SampleField::kAddr, [](const Attr&, Sample& s) { s.addr = Address{0x1050105010501050}; }},
    {SampleField::kRead, [](const Attr& a, Sample& s) { s.read = ReadingFor(a.read_format); }},
    {SampleField::kCallchain, [](const Attr&, Sample& s) { s.callchain = SomeWords(3); }},
    {SampleField::kId, [](const Attr&, Sample& s) { s.id = EventId{106}; }},
    {SampleField::kCpu, [](const Attr&, Sample& s) { s.cpu = Cpu{110}; }},
    {SampleField::kPeriod, [](const Attr&, Sample& s) { s.period = 0x1080108010801080; }},
    {SampleField::kStreamId, [](const Attr&, Sample& s) { s.stream_id = EventId{107}; }},
    {SampleField::kRaw, [](const Attr&, Sample& s) { s.raw = SomeBytes(12); }},
    {SampleField::kBranchStack,
     [](const Attr&, Sample& s) { s.branches.entries = std::span<const BranchEntry>(kBranches); }},
    {SampleField::kRegsUser,
     [](const Attr& a, Sample& s) {
       s.user_registers = {Registers::kAbi64, SomeWords(std::popcount(a.sample_regs_user))};
     }},
    {SampleField::kStackUser,
     [](const Attr&, Sample& s) {
       s.user_stack = {SomeBytes(24), 16};
     }},
    {SampleField::kWeight, [](const Attr&, Sample& s) { s.weight = 0x1090109010901090; }},
    {SampleField::kDataSrc, [](const Attr&, Sample& s) { s.data_src = 111; }},
    {SampleField::kIdentifier, [](const Attr&, Sample& s) { s.identifier = EventId{106}; }},
    {SampleField::kTransaction, [](const Attr&, Sample& s) { s.transaction = 112; }},
    {SampleField::kRegsIntr,
     [](const Attr& a, Sample& s) {
       s.interrupt_registers = {Registers::kAbi32, SomeWords(std::popcount(a.sample_regs_intr))};
     }},
    {SampleField::kPhysAddr, [](const Attr&, Sample& s) { s.phys_addr = 113; }},
    {SampleField::kAux, [](const Attr&, Sample& s) { s.aux = SomeBytes(16); }},
    {SampleField::kCgroup, [](const Attr&, Sample& s) { s.cgroup = 114; }},
    {SampleField::kDataPageSize, [](const Attr&, Sample& s) { s.data_page_size = 4096; }},
    {SampleField::kCodePageSize, [](const Attr&, Sample& s) { s.code_page_size = 0x200000; }},
    {SampleField::kWeightStruct,
     [](const Attr&, Sample& s) { s.weight = 0xfedcba98, s.weight2 = 117, s.weight3 = 118; }},
};

Attr AttrOf(SampleType type, ReadFormat read_format = {}, uint64_t registers = 0x3fff) {
  return {.sample_type = type,
          .read_format = read_format,
          .sample_regs_user = registers,
          .sample_regs_intr = std::rotl(registers, 1) & ~uint64_t{2}};
}

Sample SampleOf(const Attr& attr) {
  Sample sample;
  for (const auto& [field, set] : kFields) {
    if (attr.sample_type.Has(field)) set(attr, sample);
  }
  return sample;
}

void ExpectRoundTrip(ToolRig& rig, const Attr& attr) {
  SCOPED_TRACE(fmt::format("sample_type {:#x}, read_format {:#x}, registers {:#x}",
                           attr.sample_type.bits(), attr.read_format.bits(),
                           attr.sample_regs_user));
  MarkAttr(rig.context(), attr);
  const SampleLayout layout = SampleLayout::Of(attr);
  const Sample sample = SampleOf(attr);
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    ByteWriter out(order);
    ASSERT_OK(EncodeRecord(layout, {CpuMode::kUser, sample}, out));
    EXPECT_EQ(out.size(), SampleRecordSize(layout, sample));
    Sample decoded;
    EXPECT_EQ(ASSERT_OK(DecodeSample(layout, RecordView::Of(out.bytes(), order), decoded)), 0U);
    EXPECT_TRUE(decoded == sample);
  }
}

DEFINE_CASE(sample_parsing, each_bit_alone_comes_back, .on = kCore) {
  for (const auto& [field, set] : kFields) ExpectRoundTrip(rig, AttrOf(field));
}

DEFINE_CASE(sample_parsing, every_read_format_comes_back, .on = kCore) {
  for (uint64_t bits = 0; bits < kReadFormats; ++bits) {
    ExpectRoundTrip(rig, AttrOf(SampleField::kRead, ReadFormat::FromBits(bits)));
  }
}

// The two forms of weight exclude each other.
DEFINE_CASE(sample_parsing, all_bits_together_come_back, .on = kCore) {
  for (const SampleField other_weight : {SampleField::kWeight, SampleField::kWeightStruct}) {
    for (uint64_t bits = 0; bits < kReadFormats; ++bits) {
      for (const uint64_t mask : kRegisterMasks) {
        ExpectRoundTrip(
            rig, AttrOf(kAllSampleFields.Without(other_weight), ReadFormat::FromBits(bits), mask));
      }
    }
  }
}

DEFINE_CASE(sample_parsing, kernel_header_has_no_bit_that_is_not_covered, .on = kCore) {
  SampleType covered;
  for (const auto& [field, set] : kFields) covered |= field;
  EXPECT_EQ((PERF_SAMPLE_MAX - 1) & ~covered.bits(), 0U) << "add the new bits to kFields";
  EXPECT_EQ(covered.bits(), kAllSampleFields.bits());
  EXPECT_LE(uint64_t{PERF_FORMAT_MAX}, kReadFormats);
}

// An event for each bit. The last field that tools print is right only if the bit's own size was.
DEFINE_CASE(sample_parsing, each_bit_alone_leaves_the_next_field_in_place) {
  constexpr SampleType kFrame = SampleField::kIdentifier | SampleField::kCodePageSize;
  FakeMachine machine;
  machine.events.clear();
  ExpectedText expected = {.command = {"script", "-F", "event,code_page_size"}};
  for (const auto& [field, set] : kFields) {
    const Attr attr = AttrOf(kFrame | field, ReadField::kId | ReadField::kTimeEnabled);
    const std::string name(kSampleFieldNames[std::countr_zero(Raw(field))]);
    const size_t event = machine.events.size();
    machine.events.push_back(Event::Of(attr, {}, name));
    Sample sample = SampleOf(attr);
    sample.id = sample.identifier = machine.IdOf(event);
    for (CounterValue& counter : sample.read.values) counter.id = sample.id;
    machine.Add({CpuMode::kUser, sample}, event);
    expected.lines.push_back({name + ": 2M", {__FILE__, __LINE__}});
  }
  for (const RecordingForm& form : {RecordingForm{}, RecordingForm{.swapped = true}}) {
    ASSERT_OK(rig.Install(machine, form));
    rig.Expect({.output = expected, .location = {__FILE__, __LINE__}});
  }
}

}  // namespace
}  // namespace perfrig
