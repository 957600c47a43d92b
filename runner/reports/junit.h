// Results as JUnit XML, in the form that Jenkins, GitLab and GitHub's reporters read.
#pragma once

#include "runner/results/run_results.h"

namespace perfrig {

// A known failure shows as skipped, and a flaky case as a pass with a <flakyFailure>.
std::string ToJunit(const RunResults& run);

}  // namespace perfrig
