// One run of a case's body, or of a capability's probe.
#pragma once

#include <functional>

#include "harness/suite/case_result.h"
#include "harness/suite/registry.h"

namespace perfrig {

struct Job {
  std::string id;
  Subject subject;
  SourceLocation location;
  std::function<void(CaseContext&)> body;
  const Settings* settings = nullptr;
  uint64_t seed = 0;  // Replaces that of the settings.
  Resources claims;
  bool sleeps = false;  // Nearly all the time, so it need not count against the pool's width.
  double timeout = 0;
  std::string kept_folder;
};

// Runs the job in this process, with its files in `folder`. Each failure goes to `on_failure` at
// once; the rest of the result is returned, as a pass or a skip.
CaseResult RunJob(const Job& job, const std::string& folder,
                  const std::function<void(CaseFailure)>& on_failure);

// Adds a failure. The first one, or any worse than a plain kFail, sets the status and the reason.
void AddFailure(CaseResult& result, Status status, CaseFailure failure);

}  // namespace perfrig
