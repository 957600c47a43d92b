#include "harness/core/machine/stack_walker.h"

namespace perfrig {
namespace {

std::optional<CpuMode> ModeOf(CallchainContext context) {
  switch (context) {
    case CallchainContext::kKernel:
      return CpuMode::kKernel;
    case CallchainContext::kUser:
      return CpuMode::kUser;
    case CallchainContext::kHypervisor:
      return CpuMode::kHypervisor;
    case CallchainContext::kGuestKernel:
      return CpuMode::kGuestKernel;
    case CallchainContext::kGuest:
    case CallchainContext::kGuestUser:
      return CpuMode::kGuestUser;
    default:
      return std::nullopt;
  }
}

bool IsUser(const StackFrame& frame) { return frame.mode == CpuMode::kUser; }

}  // namespace

StackWalker::StackWalker(Machine& machine, size_t max_stack)
    : machine_(machine),
      max_stack_(max_stack),
      unwinder_(machine.instruction_set(), [this](Address address) { return FindRule(address); }) {}

CodeRule StackWalker::FindRule(Address address) {
  const auto key = AddressKey::Of(address, machine_.VersionOf(*thread_, CpuMode::kUser), 0);
  if (const CodeRule* known = rules_.Find(key)) return *known;
  const Location code = machine_.FindObject(*thread_, CpuMode::kUser, address);
  return rules_.Put(key, code.dso ? code.dso->FindFrameRule(code.offset) : CodeRule());
}

std::span<const StackFrame> StackWalker::Walk(const ThreadSample& sampled) {
  const Sample& sample = sampled.sample;
  thread_ = &sampled.thread;
  frames_.clear();
  if (!AddCallchain(sample.callchain)) frames_.clear();
  if (sampled.attr.branch_sample_type.Has(BranchOption::kCallStack)) AddBranchCalls(sample);
  if (sample.user_registers.values.empty()) return frames_;

  if (sample.user_stack.valid_size == 0) {
    AddLeafCaller(sampled);
    return frames_;
  }
  for (const Address address :
       unwinder_.Unwind(sample, sampled.attr.sample_regs_user, max_stack_)) {
    frames_.push_back({address, CpuMode::kUser, true});
  }
  return frames_;
}

// False if the chain has a marker that no kernel writes, which perf takes for corruption.
bool StackWalker::AddCallchain(const Words& callchain) {
  CpuMode mode = CpuMode::kUser;
  for (const uint64_t entry : callchain) {
    if (frames_.size() == max_stack_) break;
    if (!IsCallchainContext(entry)) [[likely]] {
      StackFrame& frame = frames_.emplace_back();
      frame.address = Address{entry};
      frame.mode = mode;
      continue;
    }
    // The user half never came, and only its cookie follows.
    if (CallchainContext{entry} == CallchainContext::kUserDeferred) break;
    const std::optional<CpuMode> next = ModeOf(CallchainContext{entry});
    if (!next) return false;
    mode = *next;
  }
  return true;
}

// The hardware's list of calls replaces the user half of the chain.
void StackWalker::AddBranchCalls(const Sample& sample) {
  const auto user = std::find_if(frames_.begin(), frames_.end(), IsUser);
  if (user == frames_.end() || sample.branches.entries.empty()) return;
  frames_.erase(user, frames_.end());
  frames_.push_back({sample.branches.entries[0].to});
  for (const BranchEntry call : sample.branches.entries) frames_.push_back({call.from});
}

void StackWalker::AddLeafCaller(const ThreadSample& sampled) {
  const auto leaf = std::find_if(frames_.begin(), frames_.end(), IsUser);
  if (leaf == frames_.end() || leaf + 1 == frames_.end()) return;
  const std::optional<Address> caller =
      unwinder_.FindLeafCaller(sampled.sample, sampled.attr.sample_regs_user, leaf->address);
  if (caller && *caller + 1 != leaf[1].address) frames_.insert(leaf + 1, {*caller});
}

}  // namespace perfrig
