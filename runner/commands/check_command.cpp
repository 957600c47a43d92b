// `perfrig check`: strict validation of a perf.data.
#include <sys/stat.h>
#include <unistd.h>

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
    if (SameFile(input_, json_)) return Fail("{}: --json would overwrite the recording", json_);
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
  static bool SameFile(const std::string& a, const std::string& b) {
    struct stat first {};
    struct stat second {};
    return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
  }

  std::string input_;
  std::string json_;
};

}  // namespace

std::unique_ptr<Command> MakeCheckCommand() { return std::make_unique<CheckCommand>(); }

}  // namespace perfrig
