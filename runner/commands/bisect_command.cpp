#include <unistd.h>

#include "harness/core/base/subprocess.h"
#include "runner/commands/run_setup.h"
#include "runner/schedule/interruption.h"

namespace perfrig {
namespace {

// One step of `git bisect run`, which takes 1 to 124 for "bad". So a commit that cannot be judged
// has to say 125, and a mistake of the user's has to stop the search.
class BisectCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage = {
        "bisect",
        "Build, then run, as one step of git bisect run",
        setup_.Options(),
        {"git bisect run perfrig bisect maps --perf tools/perf/perf -- make -C tools/perf"},
        ExitCode::kBisectAbort};
    usage.options.push_back(
        {"-- BUILD...", &build_, "Run first; if it fails, the commit is skipped"});
    return usage;
  }

  Result<ExitCode> Run() override {
    if (!build_.argv.empty()) {
      Subprocess build =
          PERFRIG_TRY(Subprocess::Start({build_.argv}, {-1, STDERR_FILENO, STDERR_FILENO}));
      if (!build.Wait().ok()) return ExitCode::kBisectSkip;
    }
    const ExitCode code = PERFRIG_TRY(setup_.reports().Finish(PERFRIG_TRY(setup_.Run())));
    if (Interrupted()) return ExitCode::kBisectAbort;
    return code == ExitCode::kNoVerdict ? ExitCode::kBisectSkip : code;
  }

 private:
  RunSetup setup_;
  ProgramWords build_;
};

}  // namespace

std::unique_ptr<Command> MakeBisectCommand() { return std::make_unique<BisectCommand>(); }

}  // namespace perfrig
