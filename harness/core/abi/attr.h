// The description of an event that perf_event_open(2) takes and that a recording stores.
#pragma once

#include <array>
#include <cstdint>

#include "harness/core/abi/constants.h"
#include "harness/core/base/byte_writer.h"
#include "harness/core/base/result.h"

namespace perfrig {

inline constexpr uint32_t kSmallestAttrSize = 64;
// What perf 6.1 and every later release can read.
inline constexpr uint32_t kPortableAttrSize = 128;

// Laid out as the kernel's perf_event_attr, so that it can be handed to the system call. A field
// that the kernel has several names for has one here.
struct Attr {
  EventType type = EventType::kHardware;
  uint32_t size = kPortableAttrSize;  // Fields beyond it do not count: see NeededSize().
  uint64_t config = 0;
  uint64_t sample_period = 0;  // A frequency, with `freq`.
  SampleType sample_type;
  ReadFormat read_format;

  uint64_t disabled : 1 = 0;
  uint64_t inherit : 1 = 0;
  uint64_t pinned : 1 = 0;
  uint64_t exclusive : 1 = 0;
  uint64_t exclude_user : 1 = 0;
  uint64_t exclude_kernel : 1 = 0;
  uint64_t exclude_hv : 1 = 0;
  uint64_t exclude_idle : 1 = 0;
  uint64_t mmap : 1 = 0;
  uint64_t comm : 1 = 0;
  uint64_t freq : 1 = 0;
  uint64_t inherit_stat : 1 = 0;
  uint64_t enable_on_exec : 1 = 0;
  uint64_t task : 1 = 0;
  uint64_t watermark : 1 = 0;
  uint64_t precise_ip : 2 = 0;
  uint64_t mmap_data : 1 = 0;
  uint64_t sample_id_all : 1 = 0;
  uint64_t exclude_host : 1 = 0;
  uint64_t exclude_guest : 1 = 0;
  uint64_t exclude_callchain_kernel : 1 = 0;
  uint64_t exclude_callchain_user : 1 = 0;
  uint64_t mmap2 : 1 = 0;
  uint64_t comm_exec : 1 = 0;
  uint64_t use_clockid : 1 = 0;
  uint64_t context_switch : 1 = 0;
  uint64_t write_backward : 1 = 0;
  uint64_t namespaces : 1 = 0;
  uint64_t ksymbol : 1 = 0;
  uint64_t bpf_event : 1 = 0;
  uint64_t aux_output : 1 = 0;
  uint64_t cgroup : 1 = 0;
  uint64_t text_poke : 1 = 0;
  uint64_t build_id : 1 = 0;
  uint64_t inherit_thread : 1 = 0;
  uint64_t remove_on_exec : 1 = 0;
  uint64_t sigtrap : 1 = 0;
  uint64_t defer_callchain : 1 = 0;
  uint64_t defer_output : 1 = 0;
  uint64_t reserved_flags : 24 = 0;

  uint32_t wakeup_events = 0;  // Bytes, with `watermark`.
  uint32_t bp_type = 0;
  uint64_t config1 = 0;  // Also bp_addr, kprobe_func and uprobe_path.
  uint64_t config2 = 0;  // Also bp_len, kprobe_addr and probe_offset.
  BranchSampleType branch_sample_type;
  uint64_t sample_regs_user = 0;
  uint32_t sample_stack_user = 0;
  int32_t clockid = 0;
  uint64_t sample_regs_intr = 0;
  uint32_t aux_watermark = 0;
  uint16_t sample_max_stack = 0;
  uint16_t reserved_2 = 0;
  uint32_t aux_sample_size = 0;
  uint32_t aux_action = 0;
  uint64_t sig_data = 0;
  uint64_t config3 = 0;
  uint64_t config4 = 0;
  // Which SIMD registers to sample. Kept as it came: a sample says itself which ones it holds.
  std::array<std::byte, 32> simd_selection = {};

  bool operator==(const Attr&) const = default;
};
static_assert(sizeof(Attr) == 176);

// Where the word of bit-fields is.
inline constexpr size_t kAttrFlagsOffset = offsetof(Attr, wakeup_events) - sizeof(uint64_t);

// The smallest released size, from kPortableAttrSize up, that holds every field that is set.
uint32_t NeededSize(const Attr& attr);

// Decodes the attr that `bytes` starts with, whatever its size: absent fields are zero and unknown
// ones are dropped. The result's `size` is the number of bytes that it took up.
Result<Attr> DecodeAttr(Bytes bytes, ByteOrder order);

// Writes exactly attr.size bytes.
void EncodeAttr(const Attr& attr, ByteWriter& out);

}  // namespace perfrig
