// Gathers a run's results as they come, wherever it runs, and shows them.
#pragma once

#include "runner/gate/baseline.h"
#include "runner/reports/console.h"
#include "runner/schedule/plan.h"

namespace perfrig {

class RunRecorder : public RunObserver {
 public:
  // `rerun_options` are those that a command needs to run one of the plan's cases the same way.
  RunRecorder(const Plan& plan, const Baseline& baseline, std::vector<std::string> rerun_options,
              int console);

  void OnEnvironment(const Environment& environment) override;
  void OnStart(const std::string& id) override { console_.ShowStart(id); }
  void OnResult(CaseResult result) override;
  void OnIdle() override { console_.Refresh(); }

  // Those that the baseline expects to pass, and that no longer exist.
  void AddMissingCases(const Selection& selection);

  // Prints the summary. A case without a result counts as skipped, for the reason in `outcome`.
  // So that asking for a subject cannot pass without it, one of `demanded` that is absent leaves
  // the run without a verdict.
  RunResults Finish(const Result<void>& outcome, Subjects demanded);

 private:
  void Add(CaseResult result);
  std::string RerunCommand(const CaseResult& result) const;
  void AddUnfinishedCases();

  const Plan& plan_;
  const Baseline& baseline_;
  std::vector<std::string> rerun_options_;
  Console console_;
  Stopwatch watch_;
  RunResults run_;
};

}  // namespace perfrig
