#include "harness/core/analysis/script.h"
#include "runner/commands/reading_options.h"

namespace perfrig {
namespace {

class ScriptCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage = {
        "script",
        "Print every sample of a recording, as perf script does",
        ReadingOptions(options_.replay, options_.stacks, is_implied_),
        {"perfrig script -i perf.data", "perfrig script -F comm,tid,time,ip,sym,dso --ns -G",
         "perfrig script -F +pid,+srcline --json"}};
    usage.options.insert(
        usage.options.end(),
        {{"-F,--fields", [this](const std::string& text) { return options_.fields.Apply(text); },
          "Of: comm pid tid cpu time period event trace addr data_src weight ins_lat retire_lat ip "
          "sym symoff dso srcline iregs uregs brstack phys_addr data_page_size code_page_size. "
          "+FIELD and -FIELD change the defaults",
          "[TYPE:]FIELD,..."},
         {"--ns", &options_.nanoseconds, "Print times in nanoseconds"},
         {"-G,--hide-call-graph", &options_.hide_callchains, "Leave out call stacks"},
         {"--json", &options_.json, "Print JSON Lines: an object for each sample"}});
    return usage;
  }

  Result<ExitCode> Run() override {
    TextSink out = TextSink::ToStandardOutput();
    PERFRIG_TRY(PerfScript(options_, out));
    return ExitCode::kOk;
  }

 private:
  PerfScriptOptions options_;
  bool is_implied_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeScriptCommand() { return std::make_unique<ScriptCommand>(); }

}  // namespace perfrig
