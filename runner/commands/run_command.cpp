#include "runner/commands/run_setup.h"

namespace perfrig {
namespace {

class RunCommand : public Command {
 public:
  Usage Describe() override {
    return {"run",
            "Run cases and give a verdict",
            setup_.Options(),
            {"perfrig run", "perfrig run --on perf --perf ./perf --junit results.xml",
             "perfrig run --kernel arch/x86/boot/bzImage", "perfrig run 'maps.*' --skip '*/perf'"}};
  }

  Result<ExitCode> Run() override { return setup_.reports().Finish(PERFRIG_TRY(setup_.Run())); }

 private:
  RunSetup setup_;
};

}  // namespace

std::unique_ptr<Command> MakeRunCommand() { return std::make_unique<RunCommand>(); }

}  // namespace perfrig
