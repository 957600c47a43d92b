#include "harness/core/base/file_descriptor.h"
#include "runner/cli/option_helpers.h"
#include "runner/commands/report_options.h"
#include "runner/gate/merge.h"
#include "runner/reports/summary_text.h"
#include "runner/schedule/interruption.h"

namespace perfrig {
namespace {

class MergeCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage = {
        "merge",
        "Join the results of shards or hosts, and give their verdict",
        {{.names = "RUN.json", .target = &paths_, .help = "From run --json", .required = true}},
        {"perfrig merge shard-*.json --json all.json --html report.html"}};
    Append(usage.options, reports_.Options());
    return usage;
  }

  Result<ExitCode> Run() override {
    const RunResults merged = PERFRIG_TRY(MergeFiles(paths_));
    CatchInterruptions();
    std::ignore = WriteAll(reports_.console(), SummaryText(merged));
    return reports_.Finish(merged);
  }

 private:
  Repeated paths_;
  ReportOptions reports_;
};

}  // namespace

std::unique_ptr<Command> MakeMergeCommand() { return std::make_unique<MergeCommand>(); }

}  // namespace perfrig
