// What a run prints at its end.
#pragma once

#include <string>

#include "runner/results/run_results.h"

namespace perfrig {

// "Linux 6.12.3, x86_64, perf 6.12, ..." on one line.
std::string EnvironmentLine(const Environment& environment);

// The failures in full, the skips by cause, a tally for each subject, and last the verdict.
std::string SummaryText(const RunResults& run);

}  // namespace perfrig
