// What a core PMU adds to a sample: the branch stack, and the load or store that it picked.
#pragma once

#include "fakes/kernel/core_pmu.h"

namespace perfrig {

// The latest branches of `work` that the attr's filter keeps, as deep as the PMU records them.
std::vector<BranchEntry> RecordedBranches(const PmuBinding& binding, const Attr& attr,
                                          const Work& work, const Faults& faults);

// The access that the event's sample number `serial` describes. Null if it describes none.
const SampledAccess* PickAccess(const PmuBinding& binding, const Attr& attr, const Work& work,
                                uint64_t serial);

}  // namespace perfrig
