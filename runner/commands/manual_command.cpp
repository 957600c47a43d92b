#include "runner/cli/manual.h"
#include "runner/commands/commands.h"
#include "runner/reports/output_file.h"

namespace perfrig {
namespace {

class ManualCommand : public Command {
 public:
  Usage Describe() override {
    return {"manual",
            "Print the manual page or the shell completion",
            {{"--completion", &completion_, "Print the completion for bash"},
             {"-o,--output", &output_, "Write it here", "FILE"}},
            {"perfrig manual | man -l -", "source <(perfrig manual --completion)"}};
  }

  Result<ExitCode> Run() override {
    const Commands commands = AllCommands();
    std::vector<Usage> usages;
    for (const auto& command : commands) usages.push_back(command->Describe());
    std::erase_if(usages, [](const Usage& usage) { return usage.summary.empty(); });
    PERFRIG_TRY(WriteOutput(output_, completion_ ? BashCompletion(usages) : ManualPage(usages)));
    return ExitCode::kOk;
  }

 private:
  bool completion_ = false;
  std::string output_ = "-";
};

}  // namespace

std::unique_ptr<Command> MakeManualCommand() { return std::make_unique<ManualCommand>(); }

}  // namespace perfrig
