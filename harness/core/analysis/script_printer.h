// The output formats of `script`, and what they share.
#pragma once

#include "harness/core/analysis/script.h"
#include "harness/core/analysis/script_output.h"

namespace perfrig {

class ScriptPrinter {
 public:
  ScriptPrinter(const PerfScriptOptions& options, Replay& replay, FrameFormat format,
                TextSink& out);
  virtual ~ScriptPrinter() = default;

  virtual void Print(const Event& event, ScriptFields fields, const ThreadSample& sampled) = 0;

  ScriptOutput& output() { return output_; }

 protected:
  void PrintSampledFrame(ScriptFields fields, const ThreadSample& sampled) {
    output_.AddFrame(sampled.thread, {sampled.sample.ip, sampled.mode}, fields, FramePlace::kAlone);
  }

  void PrintStack(ScriptFields fields, const ThreadSample& sampled) {
    FramePlace place = FramePlace::kFirstInStack;
    for (const StackFrame& frame : walker_.Walk(sampled)) {
      output_.AddFrame(sampled.thread, frame, fields,
                       std::exchange(place, FramePlace::kLaterInStack));
    }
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
  ScriptOutput output_;
  TextSink& out_ = output_.text();

 private:
  StackWalker walker_;
  std::vector<std::string> register_names_;
};

// Only for page faults does perf take a sample's `addr` to be in a map.
bool IsFaultAddress(const Attr& attr);

// Such as "COND". Empty if the branch has no type.
std::string BranchTypeName(const BranchEntry& branch);

std::unique_ptr<ScriptPrinter> NewTextPrinter(const PerfScriptOptions&, Replay&, TextSink&);
std::unique_ptr<ScriptPrinter> NewJsonPrinter(const PerfScriptOptions&, Replay&, TextSink&);

}  // namespace perfrig
