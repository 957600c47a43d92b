// Results in KTAP version 1, the kernel's test format: a subtest for each suite.
#pragma once

#include "runner/results/run_results.h"

namespace perfrig {

std::string ToKtap(const RunResults& run);

}  // namespace perfrig
