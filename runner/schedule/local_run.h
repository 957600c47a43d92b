// Runs a plan on this machine.
#pragma once

#include <functional>

#include "runner/schedule/plan.h"

namespace perfrig {

// Looks at the machine after each run of a case, and may add failures to its result.
using Inspection = std::function<void(CaseResult&)>;

// An error means that the run did not reach its end. The results until then stand.
Result<void> RunHere(const Plan& plan, RunObserver& observer, const Inspection& inspect = {});

}  // namespace perfrig
