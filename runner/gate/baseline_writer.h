// Writes a baseline that expects what some runs gave.
#pragma once

#include "runner/results/run_results.h"

namespace perfrig {

// A case whose outcome differs between platforms gets an entry for each, scoped by what tells the
// platforms apart. One whose outcome differs on the same platform is marked intermittent.
std::string BaselineText(const std::vector<RunResults>& runs);

}  // namespace perfrig
