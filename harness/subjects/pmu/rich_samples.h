// Samples of the calibrated loops, with what only some PMUs can add to them. Each function keeps
// those that were taken inside its loop.
#pragma once

#include "harness/subjects/pmu/test_core.h"

namespace perfrig {

using BranchHistory = std::vector<BranchEntry>;  // The latest first.

std::vector<BranchHistory> SampleBranches(TestCore& core, const Workload& loop,
                                          BranchOption filter);

// Of kStoreLoop, and of kFarWalk through flushed lines.
std::vector<Sample> SampleStores(TestCore& core);
std::vector<Sample> SampleMissingLoads(TestCore& core);

}  // namespace perfrig
