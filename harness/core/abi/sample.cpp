#include "harness/core/abi/sample.h"

#include "harness/core/abi/framing.h"
#include "harness/core/abi/wire_io.h"

namespace perfrig {
namespace {

using enum SampleField;

// A third direction for a layout description: it adds up what WireWriter would write.
class WireSizer {
 public:
  static constexpr bool kReads = false;

  size_t size() const { return size_; }

  template <Scalar... T>
  void operator()(const T&... /*fields*/) {
    size_ += (sizeof(T) + ...);
  }
  template <Scalar T>
  void If(bool present, const T& /*field*/, T /*absent*/ = {}) {
    if (present) size_ += sizeof(T);
  }
  template <typename T>
  bool Has(bool present, const T& /*field*/) {
    return present;
  }
  template <Scalar Count>
  uint64_t Length(size_t size) {
    size_ += sizeof(Count);
    return size;
  }
  template <typename T>
  void Array(const WireArray<T>& /*array*/, uint64_t count) {
    size_ += count * sizeof(T);
  }
  template <typename T>
  void Resize(const std::vector<T>& /*elements*/, uint64_t /*count*/, size_t /*least_size*/) {}
  void Padding(size_t size) { size_ += size; }

 private:
  size_t size_ = 0;
};

// Saturates, so that absurd counts fail the bounds check instead of wrapping past it.
uint64_t SimdWords(const SimdRegisters& simd) {
  constexpr uint64_t kMost = UINT16_MAX;
  if (std::max({simd.vectors, simd.vector_words, simd.predicates, simd.predicate_words}) > kMost) {
    return kMost;
  }
  return simd.vectors * simd.vector_words + simd.predicates * simd.predicate_words;
}

void DescribeRegisters(auto& io, size_t count, auto& registers) {
  io(registers.abi);
  io.Array(registers.values, registers.abi != 0 ? count : 0);
  auto& simd = registers.simd;
  if (io.Has((registers.abi & Registers::kAbiSimd) != 0, simd)) {
    io(simd.vectors, simd.vector_words, simd.predicates, simd.predicate_words);
    io.Array(simd.values, SimdWords(simd));
  }
}

void DescribeBranches(auto& io, const SampleLayout& layout, auto& branches) {
  const uint64_t count = io.template Length<uint64_t>(branches.entries.size());
  io.If(layout.branch_hardware_index, branches.hardware_index);
  io.Array(branches.entries, count);
  io.Array(branches.counters, layout.branch_counters ? count : 0);
}

// Bytes after their length. When written, zeros are added to end the field on a word.
template <typename Count>
uint64_t DescribeBlob(auto& io, auto& blob) {
  const size_t padded = AlignUp(sizeof(Count) + blob.size(), sizeof(uint64_t)) - sizeof(Count);
  const uint64_t size = io.template Length<Count>(padded);
  io.Array(blob, size);
  return size;
}

// The struct form is declared so that, as one word, it is the same in either byte order.
template <typename Io>
void DescribeWeight(Io& io, SampleType type, auto& sample) {
  const bool split = type.Has(kWeightStruct) && !type.Has(kWeight);
  uint64_t word = sample.weight;
  if (split) {
    word = (word & UINT32_MAX) | uint64_t{sample.weight2} << 32 | uint64_t{sample.weight3} << 48;
  }
  io.If(type.Has(kWeight | kWeightStruct), word);
  if constexpr (Io::kReads) {
    sample.weight = split ? word & UINT32_MAX : word;
    sample.weight2 = split ? static_cast<uint16_t>(word >> 32) : 0;
    sample.weight3 = split ? static_cast<uint16_t>(word >> 48) : 0;
  }
}

// The wire order, which is not the order of the bits.
void DescribeSample(auto& io, const SampleLayout& layout, auto& sample) {
  const SampleType type = layout.type;
  io.If(type.Has(kIdentifier), sample.identifier);
  io.If(type.Has(kIp), sample.ip);
  io.If(type.Has(kTid), sample.pid, Pid::kNone);
  io.If(type.Has(kTid), sample.tid, Tid::kNone);
  io.If(type.Has(kTime), sample.time);
  io.If(type.Has(kAddr), sample.addr);
  io.If(type.Has(kId), sample.id);
  io.If(type.Has(kStreamId), sample.stream_id);
  io.If(type.Has(kCpu), sample.cpu, Cpu::kNone);
  if (type.Has(kCpu)) io.Padding(sizeof(uint32_t));
  io.If(type.Has(kPeriod), sample.period, layout.fixed_period);
  if (io.Has(type.Has(kRead), sample.read)) {
    DescribeCounterReading(io, layout.read_format, sample.read);
  }
  if (io.Has(type.Has(kCallchain), sample.callchain)) {
    io.Array(sample.callchain, io.template Length<uint64_t>(sample.callchain.size()));
  }
  if (io.Has(type.Has(kRaw), sample.raw)) DescribeBlob<uint32_t>(io, sample.raw);
  if (io.Has(type.Has(kBranchStack), sample.branches)) {
    DescribeBranches(io, layout, sample.branches);
  }
  if (io.Has(type.Has(kRegsUser), sample.user_registers)) {
    DescribeRegisters(io, layout.user_registers, sample.user_registers);
  }
  if (io.Has(type.Has(kStackUser), sample.user_stack)) {
    io.If(DescribeBlob<uint64_t>(io, sample.user_stack.bytes) != 0, sample.user_stack.valid_size);
  }
  DescribeWeight(io, type, sample);
  io.If(type.Has(kDataSrc), sample.data_src);
  io.If(type.Has(kTransaction), sample.transaction);
  if (io.Has(type.Has(kRegsIntr), sample.interrupt_registers)) {
    DescribeRegisters(io, layout.interrupt_registers, sample.interrupt_registers);
  }
  io.If(type.Has(kPhysAddr), sample.phys_addr);
  io.If(type.Has(kCgroup), sample.cgroup);
  io.If(type.Has(kDataPageSize), sample.data_page_size);
  io.If(type.Has(kCodePageSize), sample.code_page_size);
  if (io.Has(type.Has(kAux), sample.aux)) DescribeBlob<uint64_t>(io, sample.aux);
}

}  // namespace

// Flattened, so that the cursor lives in registers: this runs once for every sample of a file.
[[gnu::flatten]] Result<size_t> DecodeSample(const SampleLayout& layout, const RecordView& record,
                                             Sample& sample) {
  WireReader io(record.body, record.order);
  DescribeSample(io, layout, sample);
  if (!io.cursor().ok()) [[unlikely]] {
    return Fail("a sample of {} bytes is too short for the fields of sample_type {:#x}",
                RecordSize(record), layout.type.bits());
  }
  if (sample.user_stack.valid_size > sample.user_stack.bytes.size()) [[unlikely]] {
    return Fail("a sample claims {} valid bytes of a user stack of {}",
                sample.user_stack.valid_size, sample.user_stack.bytes.size());
  }
  return io.cursor().remaining();
}

void EncodeSampleBody(const SampleLayout& layout, const Sample& sample, ByteWriter& out) {
  WireWriter io(out);
  DescribeSample(io, layout, sample);
}

size_t SampleRecordSize(const SampleLayout& layout, const Sample& sample) {
  WireSizer io;
  DescribeSample(io, layout, sample);
  return sizeof(RecordHeader) + io.size();
}

}  // namespace perfrig
