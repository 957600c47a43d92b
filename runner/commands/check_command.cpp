// `perfrig check`: strict validation of a perf.data.
#include <unistd.h>

#include <filesystem>

#include "harness/core/analysis/check.h"
#include "harness/core/analysis/recording_json.h"
#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "runner/cli/command.h"

namespace perfrig {
namespace {

class CheckCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "check",
        "Validate a perf.data strictly",
        {{"FILE", &input_, "The recording: a file, a directory, or - for standard input", "", true},
         {"--json", &json_, "Also write the totals and findings as JSON; - is standard output",
          "FILE"}},
        {"perfrig check perf.data", "perf record -o - true | perfrig check - --json -"}};
  }

  Result<ExitCode> Run() override {
    if (std::error_code absent; std::filesystem::equivalent(input_, json_, absent)) {
      return Fail("{}: --json would overwrite the recording", json_);
    }
    const CheckReport report = PERFRIG_TRY(CheckRecording(input_));
    PERFRIG_TRY(WriteAll(json_ == "-" ? STDERR_FILENO : STDOUT_FILENO, report.ToString()));
    if (json_ == "-") {
      PERFRIG_TRY(WriteAll(STDOUT_FILENO, CheckJson(report)));
    } else if (!json_.empty()) {
      PERFRIG_TRY(WriteFile(json_, CheckJson(report)));
    }
    return report.sound() ? ExitCode::kOk : ExitCode::kFailed;
  }

 private:
  std::string input_;
  std::string json_;
};

}  // namespace

std::unique_ptr<Command> MakeCheckCommand() { return std::make_unique<CheckCommand>(); }

}  // namespace perfrig
