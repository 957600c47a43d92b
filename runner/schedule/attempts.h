// Folds the runs of one case, under --repeat and --retries, into its one result.
#pragma once

#include "runner/schedule/plan.h"

namespace perfrig {

// Each repetition has the next seed. A retry keeps its repetition's.
class Attempts {
 public:
  explicit Attempts(const PlanOptions& options) : options_(options) {}

  uint64_t next_seed() const { return options_.settings.seed + repetition_; }
  bool any_failed() const { return failed_runs_ != 0; }

  // Takes the outcome of a run with next_seed(). Returns the case's result if that was the last.
  std::optional<CaseResult> Add(CaseResult run);

 private:
  CaseResult Conclude();

  const PlanOptions& options_;
  uint64_t repetition_ = 0;
  uint64_t retries_used_ = 0;
  uint64_t runs_ = 0;
  uint64_t failed_runs_ = 0;
  double seconds_ = 0;
  bool failed_for_good_ = false;     // Some repetition failed on its every retry.
  std::optional<CaseResult> shown_;  // The run that the result tells of: the first of the worst.
};

}  // namespace perfrig
