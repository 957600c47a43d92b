// A run of cases, from its options to its results. The run, bisect and coverage commands share it.
#pragma once

#include "runner/commands/catalog_options.h"
#include "runner/commands/report_options.h"
#include "runner/commands/target_options.h"

namespace perfrig {

class RunSetup {
 public:
  std::vector<Option> Options();

  // Runs the cases, showing progress and the summary. An error means that nothing was started.
  Result<RunResults> Run();

  // Has the subject's gcov counters written under `folder`, each at its own absolute path.
  void CollectCountsIn(std::string folder) { cases_.settings.gcov_prefix = std::move(folder); }

  const ReportOptions& reports() const { return reports_; }
  bool is_vm() const { return target_.is_vm(); }

 private:
  std::vector<Option> RunningOptions();
  PlanOptions FinalOptions() const;
  std::vector<std::string> RerunOptions() const;

  CatalogOptions cases_;
  PlanOptions options_;
  TargetOptions target_;
  ReportOptions reports_;
  std::string baseline_;
  bool no_fork_ = false;
};

}  // namespace perfrig
