#include "harness/core/abi/records.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using enum SampleField;

constexpr uint64_t Pair(uint64_t low, uint64_t high) { return high << 32 | low; }

// Eight characters, as a little-endian word.
uint64_t Chars(std::string text) {
  text.resize(sizeof(uint64_t));
  return Load<uint64_t>(AsBytes(text).data(), ByteOrder::little);
}

std::vector<uint64_t> BodyWords(const SampleLayout& layout, const Record& record) {
  ByteWriter out(ByteOrder::little);
  EXPECT_OK(EncodeRecord(layout, record, out));
  EXPECT_EQ(RecordHeader::At(out.bytes().data(), ByteOrder::little).size, out.size());
  EXPECT_EQ(DecodeRecord(layout, RecordView::Of(out.bytes(), ByteOrder::little)).value(), record);
  return Words(out.bytes().subspan(sizeof(RecordHeader)), ByteOrder::little).ToVector();
}

Blob BlobOf(std::string_view text) { return {AsBytes(text), ByteOrder::native}; }

// The expected words below follow the comments of linux/perf_event.h, field by field.
TEST(Records, ASampleHasTheKernelsFieldOrder) {
  const std::vector<uint64_t> chain = {15, 16};
  const std::vector<uint64_t> counters = {21};
  const std::vector<uint64_t> user = {22, 23};
  const std::vector<uint64_t> interrupt = {29};
  const std::vector<BranchEntry> branches = {{Address{18}, Address{19}, 1}};
  const SampleLayout layout = SampleLayout::Of(
      {.sample_type = kAllSampleFields.Without(kWeight),
       .read_format = ReadFormat::FromBits(31),
       .branch_sample_type = BranchOption::kHardwareIndex | BranchOption::kCounters,
       .sample_regs_user = 0b101,
       .sample_regs_intr = 0b10});
  const Sample sample = {.ip = Address{2},
                         .pid = Pid{3},
                         .tid = Tid{4},
                         .time = 5,
                         .addr = Address{6},
                         .id = EventId{7},
                         .identifier = EventId{1},
                         .stream_id = EventId{8},
                         .cpu = Cpu{9},
                         .period = 10,
                         .read = {11, 12, {{13, EventId{14}, 99}}},
                         .callchain = chain,
                         .raw = BlobOf("\21\1\1\1"),
                         .branches = {20, branches, counters},
                         .user_registers = {2, user},
                         .user_stack = {BlobOf("stackwrd"), 7},
                         .weight = 24,
                         .weight2 = 25,
                         .weight3 = 26,
                         .data_src = 27,
                         .transaction = 28,
                         .interrupt_registers = {1, interrupt},
                         .phys_addr = 30,
                         .cgroup = 31,
                         .data_page_size = 32,
                         .code_page_size = 33,
                         .aux = BlobOf("auxbytes")};
  const std::vector<uint64_t> expected = {1,
                                          2,
                                          Pair(3, 4),
                                          5,
                                          6,
                                          7,
                                          8,
                                          9,
                                          10,  // identifier to period
                                          1,
                                          11,
                                          12,
                                          13,
                                          14,
                                          99,  // read
                                          2,
                                          15,
                                          16,                   // callchain
                                          Pair(4, 0x01010111),  // raw
                                          1,
                                          20,
                                          18,
                                          19,
                                          1,
                                          21,  // branches
                                          2,
                                          22,
                                          23,  // user registers
                                          8,
                                          Chars("stackwrd"),
                                          7,  // user stack
                                          Pair(24, 26 << 16 | 25),
                                          27,
                                          28,  // weights, data_src, transaction
                                          1,
                                          29,  // interrupt registers
                                          30,
                                          31,
                                          32,
                                          33,
                                          8,
                                          Chars("auxbytes")};
  EXPECT_EQ(BodyWords(layout, {.body = sample}), expected);
  EXPECT_EQ(SampleRecordSize(layout, sample), 8 * (1 + expected.size()));
}

TEST(Records, OtherRecordsHaveTheKernelsFieldOrder) {
  const std::vector<uint64_t> chain = {8, 9};
  const std::vector<std::pair<RecordBody, std::vector<uint64_t>>> table = {
      {MmapRecord{Pid{1}, Tid{2}, Address{3}, 4, FileOffset{5}, "12345678"},
       {Pair(1, 2), 3, 4, 5, Chars("12345678"), 0}},
      {Mmap2Record{Pid{1}, Tid{2}, Address{3}, 4, FileOffset{5}, 6, 7, 8, 9, {}, 10, 11, "a"},
       {Pair(1, 2), 3, 4, 5, Pair(6, 7), 8, 9, Pair(10, 11), 'a'}},
      {LostRecord{EventId{1}, 2}, {1, 2}},
      {CommRecord{Pid{1}, Tid{2}, "sh"}, {Pair(1, 2), Chars("sh")}},
      {ForkRecord{Pid{1}, Pid{2}, Tid{3}, Tid{4}, 5}, {Pair(1, 2), Pair(3, 4), 5}},
      {ExitRecord{Pid{1}, Pid{2}, Tid{3}, Tid{4}, 5}, {Pair(1, 2), Pair(3, 4), 5}},
      {ThrottleRecord{1, EventId{2}, EventId{3}}, {1, 2, 3}},
      {UnthrottleRecord{1, EventId{2}, EventId{3}}, {1, 2, 3}},
      {ReadRecord{Pid{1}, Tid{2}, {4, 0, {{3, EventId{5}}}}}, {Pair(1, 2), 3, 4, 5}},
      {AuxRecord{1, 2, 3}, {1, 2, 3}},
      {ItraceStartRecord{Pid{1}, Tid{2}}, {Pair(1, 2)}},
      {LostSamplesRecord{1}, {1}},
      {SwitchRecord{}, {}},
      {SwitchCpuWideRecord{Pid{1}, Tid{2}}, {Pair(1, 2)}},
      {NamespacesRecord{Pid{1}, Tid{2}, {{3, 4}}}, {Pair(1, 2), 1, 3, 4}},
      {KsymbolRecord{Address{1}, 2, 3, 4, "f"}, {1, Pair(2, 4 << 16 | 3), 'f'}},
      {BpfEventRecord{1, 2, 3, BlobOf("tagbytes")}, {Pair(2 << 16 | 1, 3), Chars("tagbytes")}},
      {CgroupRecord{1, "/"}, {1, '/'}},
      {TextPokeRecord{Address{1}, BlobOf("a"), BlobOf("bc")}, {1, Pair(2 << 16 | 1, Chars("abc"))}},
      {AuxOutputHwIdRecord{1}, {1}},
      {CallchainDeferredRecord{7, chain}, {7, 2, 8, 9}}};
  const SampleLayout layout =
      SampleLayout::Of({.sample_type = kAllSampleFields,
                        .read_format = ReadField::kTimeEnabled | ReadField::kId,
                        .sample_id_all = 1});
  const SampleId trailer = {Pid{91}, Tid{92}, 93, EventId{94}, EventId{95}, Cpu{96}, EventId{97}};
  for (auto [body, words] : table) {
    words.insert(words.end(), {Pair(91, 92), 93, 94, 95, 96, 97});
    EXPECT_EQ(BodyWords(layout, {{}, body, trailer}), words) << "type " << body.index() + 1;
  }
}

TEST(Records, ABuildIdTakesThePlaceOfTheInode) {
  const Record record = {{CpuMode::kUser, MiscBit::kMmapBuildId},
                         Mmap2Record{.build_id = BlobOf("abcde"), .path = "a"}};
  EXPECT_EQ(BodyWords({}, record),
            (std::vector<uint64_t>{0, 0, 0, 0, Pair(5, Chars("abcd")), 'e', 0, 0, 'a'}));
}

TEST(Records, OneThatOutgrowsItsSizeFieldIsRefused) {
  const std::string path(UINT16_MAX, 'x');
  ByteWriter out;
  EXPECT_FALSE(EncodeRecord({}, {.body = MmapRecord{.path = path}}, out));
  EXPECT_EQ(out.size(), 0);
}

// A big-endian compiler starts at the top: `disabled` is bit 63, and precise_ip bits 48 and 47.
TEST(Records, BigEndianBitfieldsStartAtTheTop) {
  const Attr attr = {.disabled = 1, .precise_ip = 2, .sigtrap = 1};
  ByteWriter out(ByteOrder::big);
  EncodeAttr(attr, out);
  EXPECT_EQ(Load<uint64_t>(&out.bytes()[kAttrFlagsOffset], ByteOrder::big),
            1UL << 63 | 1UL << 48 | 1UL << 26);
  EXPECT_EQ(DecodeAttr(out.bytes(), ByteOrder::big).value(), attr);
}

TEST(Records, AnAttrOfAnySizeDecodes) {
  for (const uint32_t size : {64, 72, 112, 136, 176, 512}) {
    ByteWriter out;
    EncodeAttr({.size = size, .config = 7, .config3 = 9}, out);
    EXPECT_EQ(out.size(), size);
    EXPECT_EQ(DecodeAttr(out.bytes(), ByteOrder::native).value(),
              (Attr{.size = size, .config = 7, .config3 = size >= 136 ? 9U : 0U}));
    EXPECT_FALSE(DecodeAttr(out.bytes().first(size - 1), ByteOrder::native));
  }
}

// Small words make lengths that fit, so most of these bodies decode.
RC_GTEST_PROP(Records, WhatDecodesEncodesToTheSameInEitherOrderAndNoShorterBodyDecodes, ()) {
  const auto bits = [](uint64_t limit) {
    return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(0, limit));
  };
  const SampleLayout layout = SampleLayout::Of(
      {.sample_type = SampleType::FromBits(bits(1 << 25)).Without(kRaw | kStackUser | kAux),
       .read_format = ReadFormat::FromBits(bits(32)),
       .branch_sample_type = BranchSampleType::FromBits(bits(1 << 20)),
       .sample_regs_user = bits(256),
       .sample_regs_intr = bits(256)});
  std::vector<uint64_t> words(400);
  for (uint64_t& word : words) word = bits(7);
  const Bytes body = std::as_bytes(std::span(words));
  Sample sample;
  const size_t used = body.size() - DecodeSample(layout, {.body = body}, sample).value();
  RC_ASSERT(SampleRecordSize(layout, sample) == sizeof(RecordHeader) + used);
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    ByteWriter out(order);
    RC_ASSERT(EncodeRecord(layout, {.body = sample}, out).has_value());
    RC_ASSERT(*DecodeRecord(layout, RecordView::Of(out.bytes(), order)).value().As<Sample>() ==
              sample);
  }
  if (used != 0) RC_ASSERT(!DecodeSample(layout, {.body = body.first(bits(used))}, sample));
}

}  // namespace
}  // namespace perfrig
