#include "harness/core/analysis/script_printer.h"

#include "harness/core/events/event_names.h"

namespace perfrig {

ScriptPrinter::ScriptPrinter(const PerfScriptOptions& options, Replay& replay, FrameFormat format,
                             TextSink& out)
    : options_(options),
      replay_(replay),
      machine_(replay.machine()),
      output_(machine_, format, options.stacks, out),
      walker_(machine_, options.stacks.max_stack) {
  for (size_t i = 0; i < 64; ++i) {
    register_names_.push_back(RegisterName(machine_.instruction_set(), i));
  }
}

void ScriptPrinter::ForEachRegister(
    const Registers& registers, uint64_t mask,
    const std::function<void(const std::string&, uint64_t)>& visit) {
  for (const uint64_t value : registers.values) {
    visit(register_names_[std::countr_zero(mask)], value);
    mask &= mask - 1;
  }
}

bool IsFaultAddress(const Attr& attr) {
  using enum SoftwareEvent;
  return Is(attr, kPageFaults) || Is(attr, kMinorFaults) || Is(attr, kMajorFaults);
}

std::string BranchTypeName(const BranchEntry& branch) {
  constexpr auto kTypes = std::to_array<const char*>(
      {"", "COND", "UNCOND", "IND", "CALL", "IND_CALL", "RET", "SYSCALL", "SYSRET", "COND_CALL",
       "COND_RET", "ERET", "IRQ", "SERROR", "NO_TX"});
  constexpr auto kNewTypes = std::to_array<const char*>({"FAULT_ALGN", "FAULT_DATA", "FAULT_INST"});
  if (branch.type < kTypes.size()) return kTypes[branch.type];
  if (branch.new_type < kNewTypes.size()) return kNewTypes[branch.new_type];
  return fmt::format("ARCH_{}", branch.new_type - kNewTypes.size() + 1);
}

}  // namespace perfrig
