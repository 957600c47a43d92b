#include "runner/cli/option_helpers.h"
#include "runner/commands/report_options.h"
#include "runner/reports/comparison_text.h"
#include "runner/results/results_json.h"

namespace perfrig {
namespace {

class CompareCommand : public Command {
 public:
  Usage Describe() override {
    return {"compare",
            "Show regressions, fixes and lost coverage between two runs",
            {{.names = "OLD.json", .target = &before_, .help = "From run --json", .required = true},
             {.names = "NEW.json",
              .target = &now_,
              .help = "Judged against OLD.json",
              .required = true},
             {"--markdown", NotEmpty(markdown_),
              "Also write Markdown; - prints it instead of the text", "FILE"}},
            {"perfrig compare main.json change.json --markdown comment.md"}};
  }

  Result<ExitCode> Run() override {
    const RunResults before = PERFRIG_TRY(ReadResults(before_));
    const RunResults now = PERFRIG_TRY(ReadResults(now_));
    const Comparison comparison = Comparison::Of(before, now);
    if (!markdown_.empty()) PERFRIG_TRY(WriteOutput(markdown_, ComparisonMarkdown(comparison)));
    if (markdown_ != "-") PERFRIG_TRY(WriteOutput("-", ComparisonText(comparison)));
    return ExitCodeFor(comparison.verdict);
  }

 private:
  std::string before_;
  std::string now_;
  std::string markdown_;
};

}  // namespace

std::unique_ptr<Command> MakeCompareCommand() { return std::make_unique<CompareCommand>(); }

}  // namespace perfrig
