// The options that `script` and `report` have in common with each other, and with perf.
#pragma once

#include "harness/core/analysis/code_frame.h"
#include "harness/core/analysis/replay.h"
#include "runner/cli/command.h"

namespace perfrig {

// Also gives `replay` the defaults that come from the environment. `is_implied` takes the flags
// that ask for what happens anyway.
std::vector<Option> ReadingOptions(ReplayOptions& replay, StackOptions& stacks, bool& is_implied);

}  // namespace perfrig
