// Runs a plan on another machine, through the user's own ssh and its configuration.
#pragma once

#include "runner/schedule/plan.h"

namespace perfrig {

// One connection carries the program, the request and the events. The far end needs a POSIX shell
// and a temporary folder that allows programs, and is left as it was found.
Result<void> RunOverSsh(const std::string& host, const Plan& plan, RunObserver& observer);

}  // namespace perfrig
