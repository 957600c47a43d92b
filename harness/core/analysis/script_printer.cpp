#include "harness/core/analysis/script_printer.h"

#include "harness/core/events/event_names.h"

namespace perfrig {
namespace {

// Past this, the texts of frames are dropped and made anew, so memory does not grow with the input.
constexpr size_t kMostFrameText = size_t{6} << 20;

}  // namespace

ScriptPrinter::ScriptPrinter(const PerfScriptOptions& options, Replay& replay, TextSink& out)
    : options_(options),
      replay_(replay),
      machine_(replay.machine()),
      out_(out),
      walker_(machine_, options.stacks.max_stack) {
  frame_texts_.reserve(2 * kMostFrameText);
  for (size_t i = 0; i < 64; ++i) {
    register_names_.push_back(RegisterName(machine_.instruction_set(), i));
  }
}

ScriptPrinter::TextSpan ScriptPrinter::AddFrameText(const Thread& thread, const StackFrame& frame,
                                                    ScriptFields fields, bool in_stack) {
  if (frame_texts_.size() > kMostFrameText) {
    frame_texts_.clear();
    known_frames_.Clear();
  }
  const uint32_t start = frame_texts_.size();
  const auto format = [&](const CodeFrame& f) { FormatFrame(f, fields, in_stack, frame_texts_); };
  if (frame.is_unwound && options_.stacks.inlines) {
    ForEachInlined(machine_.Resolve(thread, frame.mode, frame.address), format);
  } else if (fields.Has(ScriptField::kSymbol | ScriptField::kSourceLine)) {
    format({machine_.Resolve(thread, frame.mode, frame.address)});
  } else {
    format({machine_.FindObject(thread, frame.mode, frame.address)});
  }
  return {start, static_cast<uint32_t>(frame_texts_.size() - start)};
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
