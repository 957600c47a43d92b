// PERF_RECORD_SAMPLE, for every PERF_SAMPLE bit.
#pragma once

#include "harness/core/abi/branch_entry.h"
#include "harness/core/abi/counter_reading.h"
#include "harness/core/abi/record_view.h"
#include "harness/core/abi/sample_layout.h"

namespace perfrig {

struct BranchStack {
  uint64_t hardware_index = 0;
  WireArray<BranchEntry> entries;  // The latest branch first.
  Words counters;                  // One per entry, with BranchOption::kCounters.

  bool operator==(const BranchStack&) const = default;
};

struct SimdRegisters {
  uint64_t vectors = 0;
  uint64_t vector_words = 0;
  uint64_t predicates = 0;
  uint64_t predicate_words = 0;
  Words values;  // The vectors, then the predicates.

  bool operator==(const SimdRegisters&) const = default;
};

struct Registers {
  static constexpr uint64_t kAbi32 = 1;
  static constexpr uint64_t kAbi64 = 2;
  static constexpr uint64_t kAbiSimd = 4;

  uint64_t abi = 0;    // Zero: the sample has no registers, as in a kernel thread.
  Words values;        // One per bit of the attr's mask, lowest first.
  SimdRegisters simd;  // With kAbiSimd.

  bool operator==(const Registers&) const = default;
};

struct UserStack {
  Blob bytes;               // From the stack pointer up.
  uint64_t valid_size = 0;  // How much of it the kernel could copy.

  bool operator==(const UserStack&) const = default;
};

// The arrays are views: of the record when decoded, of the caller's own vectors when encoded.
// A field that the layout leaves out decodes as its default here, except for the period.
struct Sample {
  static constexpr RecordType kType = RecordType::kSample;

  Address ip{};
  Pid pid = Pid::kNone;
  Tid tid = Tid::kNone;
  uint64_t time = 0;
  Address addr{};
  EventId id{};
  EventId identifier{};
  EventId stream_id{};
  Cpu cpu = Cpu::kNone;
  uint64_t period = 0;
  CounterReading read;
  Words callchain;
  Blob raw;  // As the kernel pads it: its size plus 4 is a multiple of 8.
  BranchStack branches;
  Registers user_registers;
  UserStack user_stack;
  uint64_t weight = 0;   // 32 bits with kWeightStruct, which also has the next two.
  uint16_t weight2 = 0;  // On Intel, the instruction's latency.
  uint16_t weight3 = 0;
  uint64_t data_src = 0;
  uint64_t transaction = 0;
  Registers interrupt_registers;
  uint64_t phys_addr = 0;
  uint64_t cgroup = 0;
  uint64_t data_page_size = 0;
  uint64_t code_page_size = 0;
  Blob aux;

  bool operator==(const Sample&) const = default;
};

// Overwrites all of `sample`; reusing one avoids any allocation. Returns how many bytes of the
// body were left over, which is zero in what a kernel writes.
Result<size_t> DecodeSample(const SampleLayout& layout, const RecordView& record, Sample& sample);

// The body alone: see EncodeRecord().
void EncodeSampleBody(const SampleLayout& layout, const Sample& sample, ByteWriter& out);

// The size of the sample's record, header included, without encoding it.
size_t SampleRecordSize(const SampleLayout& layout, const Sample& sample);

}  // namespace perfrig
