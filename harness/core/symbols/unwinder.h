// Walks a sampled user stack by DWARF call frame information, on x86-64 and arm64.
#pragma once

#include <functional>

#include "harness/core/abi/sample.h"
#include "harness/core/symbols/call_frame_table.h"
#include "harness/core/symbols/instruction_set.h"

namespace perfrig {

struct CodeRule {
  bool is_mapped = false;
  bool has_binary = false;          // Whether the address is in a binary that could be read.
  const FrameRule* rule = nullptr;  // Without one, such code is taken to keep a frame pointer.
};
using RuleFinder = std::function<CodeRule(Address)>;

// Ends a stack that goes on beyond the part that was copied, if the recording has a map of the
// stack. perf then reads a return address of zero, and prints this.
inline constexpr Address kStackCutShort{UINT64_MAX};

class Unwinder {
 public:
  Unwinder(InstructionSet instruction_set, RuleFinder find_rule)
      : instruction_set_(instruction_set), find_rule_(std::move(find_rule)) {}

  // Where the sample's user code was, then an address within each call that led there, until the
  // copied stack runs out. `mask` is the event's sample_regs_user.
  std::vector<Address> Unwind(const Sample& sample, uint64_t mask, size_t most_frames) const;

  // On arm64, a leaf function may hold its return address only in the link register, so that a walk
  // by frame pointers misses its caller. Gives an address within that call.
  std::optional<Address> FindLeafCaller(const Sample& sample, uint64_t mask, Address leaf) const;

 private:
  InstructionSet instruction_set_;
  RuleFinder find_rule_;
};

}  // namespace perfrig
