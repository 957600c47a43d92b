// Runs a plan on this machine.
#pragma once

#include "runner/schedule/plan.h"

namespace perfrig {

// An error means that the run did not reach its end. The results until then stand.
Result<void> RunHere(const Plan& plan, RunObserver& observer);

}  // namespace perfrig
