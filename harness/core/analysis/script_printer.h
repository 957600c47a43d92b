// The output formats of `script`, and what they share.
#pragma once

#include "harness/core/analysis/script.h"
#include "harness/core/machine/address_cache.h"

namespace perfrig {

class ScriptPrinter {
 public:
  ScriptPrinter(const PerfScriptOptions& options, Replay& replay, TextSink& out);
  virtual ~ScriptPrinter() = default;

  virtual void Print(const Event& event, ScriptFields fields, const ThreadSample& sampled) = 0;

 protected:
  // Appends one function of a stack, or the sampled instruction itself.
  virtual void FormatFrame(const CodeFrame& frame, ScriptFields fields, bool in_stack,
                           std::string& text) = 0;

  // What FormatFrame() makes of each function at the address. It is worked out once, and lasts
  // until the next call.
  std::string_view FrameText(const Thread& thread, const StackFrame& frame, ScriptFields fields,
                             bool in_stack) {
    const uint32_t variant = fields.bits() << 2 | in_stack << 1 | frame.is_unwound;
    const auto key = AddressKey::Of(frame.address, machine_.VersionOf(thread, frame.mode), variant);
    const TextSpan* span = known_frames_.Find(key);
    if (!span) span = &known_frames_.Put(key, AddFrameText(thread, frame, fields, in_stack));
    return {frame_texts_.data() + span->start, span->size};
  }

  bool ShowsStack(ScriptFields fields, const Attr& attr) const {
    return fields.Has(ScriptField::kIp) && !options_.hide_callchains &&
           attr.sample_type.Has(SampleField::kCallchain);
  }

  // Calls `visit` with the name and the value of each register.
  void ForEachRegister(const Registers& registers, uint64_t mask,
                       const std::function<void(const std::string&, uint64_t)>& visit);

  const PerfScriptOptions& options_;
  Replay& replay_;
  Machine& machine_;
  TextSink& out_;
  StackWalker walker_;

 private:
  struct TextSpan {
    uint32_t start;
    uint32_t size;
  };

  TextSpan AddFrameText(const Thread& thread, const StackFrame& frame, ScriptFields fields,
                        bool in_stack);

  AddressCache<TextSpan> known_frames_;
  std::string frame_texts_;
  std::vector<std::string> register_names_;
};

// Only for page faults does perf take a sample's `addr` to be in a map.
bool IsFaultAddress(const Attr& attr);

// Such as "COND". Empty if the branch has no type.
std::string BranchTypeName(const BranchEntry& branch);

std::unique_ptr<ScriptPrinter> NewTextPrinter(const PerfScriptOptions&, Replay&, TextSink&);
std::unique_ptr<ScriptPrinter> NewJsonPrinter(const PerfScriptOptions&, Replay&, TextSink&);

}  // namespace perfrig
