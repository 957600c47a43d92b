// The call stack of a sample, from all that it holds: its callchain, a branch stack that recorded
// calls, and a copy of the user stack.
#pragma once

#include <span>

#include "harness/core/machine/address_cache.h"
#include "harness/core/machine/machine.h"

namespace perfrig {

// A sample, with what is known of it before any of its addresses is resolved.
struct ThreadSample {
  const Attr& attr;
  const Sample& sample;
  const Thread& thread;
  CpuMode mode;
};

struct StackFrame {
  Address address{};
  CpuMode mode = CpuMode::kUser;
  bool is_unwound = false;  // Found by DWARF. As in perf, only such frames show inlined calls.
  bool operator==(const StackFrame&) const = default;
};

// perf's default, which it applies to the callchain and to the unwound stack separately.
inline constexpr size_t kDefaultMaxStack = 127;

class StackWalker {
 public:
  explicit StackWalker(Machine& machine, size_t max_stack = kDefaultMaxStack);
  StackWalker(const StackWalker&) = delete;

  // Innermost first. Lasts until the next call.
  std::span<const StackFrame> Walk(const ThreadSample& sampled);

 private:
  CodeRule FindRule(Address address);
  bool AddCallchain(const Words& callchain);
  void AddBranchCalls(const Sample& sample);
  void AddLeafCaller(const ThreadSample& sampled);

  Machine& machine_;
  size_t max_stack_;
  const Thread* thread_ = nullptr;
  AddressCache<CodeRule> rules_;
  Unwinder unwinder_;
  std::vector<StackFrame> frames_;
};

}  // namespace perfrig
