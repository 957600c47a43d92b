#include <filesystem>

#include "harness/core/base/files.h"
#include "runner/cli/option_helpers.h"
#include "runner/gate/baseline_writer.h"
#include "runner/reports/output_file.h"
#include "runner/results/results_json.h"

namespace perfrig {
namespace {

class BaselineCommand : public Command {
 public:
  Usage Describe() override {
    return {"baseline",
            "Write a baseline from results",
            {{.names = "RUN.json", .target = &paths_, .help = "From run --json", .required = true},
             {"-o,--output", NotEmpty(output_), "Write here; an older file is kept as FILE.old",
              "FILE"}},
            {"perfrig baseline good.json -o baseline.yaml"}};
  }

  Result<ExitCode> Run() override {
    const OutputFile output = PERFRIG_TRY(OutputFile::Prepare(output_));
    std::vector<RunResults> runs;
    for (const std::string& path : paths_) {
      const RunResults& run = runs.emplace_back(PERFRIG_TRY(ReadResults(path)));
      // Its cases that never ran would be expected to skip from now on.
      if (!run.incomplete.empty())
        return Fail("{}: the run is incomplete: {}", path, run.incomplete);
    }
    // People add reasons and links to a baseline by hand.
    if (std::error_code absent;
        !output.is_standard_output() && std::filesystem::is_regular_file(output_, absent)) {
      PERFRIG_TRY(WriteOutput(output_ + ".old", PERFRIG_TRY(ReadFile(output_))));
    }
    PERFRIG_TRY(output.Write(BaselineText(runs)));
    return ExitCode::kOk;
  }

 private:
  Repeated paths_;
  std::string output_ = "-";
};

}  // namespace

std::unique_ptr<Command> MakeBaselineCommand() { return std::make_unique<BaselineCommand>(); }

}  // namespace perfrig
