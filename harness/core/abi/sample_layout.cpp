#include "harness/core/abi/sample_layout.h"

namespace perfrig {
namespace {

using enum SampleField;

// The bytes that one-word fields take up.
uint8_t SizeOf(SampleType fields) { return std::popcount(fields.bits()) * sizeof(uint64_t); }

// The size of `span`, as far as `type` has it, if `type` has `field`.
std::optional<uint8_t> OffsetOf(SampleField field, SampleType type, SampleType span) {
  return type.Has(field) ? std::optional(SizeOf(type & span)) : std::nullopt;
}

}  // namespace

SampleLayout SampleLayout::Of(const Attr& attr) {
  const SampleType type = attr.sample_type;
  const SampleType after_time = kId | kStreamId | kCpu | kIdentifier;
  const SampleType trailer = attr.sample_id_all ? type & (after_time | kTid | kTime) : SampleType();
  return {
      .type = type,
      .read_format = attr.read_format,
      .branch_hardware_index = attr.branch_sample_type.Has(BranchOption::kHardwareIndex),
      .branch_counters = attr.branch_sample_type.Has(BranchOption::kCounters),
      .user_registers = static_cast<uint8_t>(std::popcount(attr.sample_regs_user)),
      .interrupt_registers = static_cast<uint8_t>(std::popcount(attr.sample_regs_intr)),
      .fixed_period = attr.sample_period,
      .trailer = trailer,
      .trailer_size = SizeOf(trailer),
      .sample_id_offset = type.Has(kIdentifier) ? OffsetOf(kIdentifier, type, {})
                                                : OffsetOf(kId, type, kIp | kTid | kTime | kAddr),
      .sample_time_offset = OffsetOf(kTime, type, kIdentifier | kIp | kTid),
      .trailer_id_offset = trailer.Has(kIdentifier) ? OffsetOf(kIdentifier, trailer, kIdentifier)
                                                    : OffsetOf(kId, trailer, after_time),
      .trailer_time_offset = OffsetOf(kTime, trailer, after_time | kTime),
  };
}

}  // namespace perfrig
