// The kinds of core that a case can run on.
#pragma once

#include "harness/core/events/pmu.h"
#include "harness/subjects/kernel/kernel_rig.h"
#include "harness/subjects/pmu/tolerances.h"

namespace perfrig {

struct CoreType {
  bool HasAlias(std::string_view name) const { return pmu && pmu->FindAlias(name); }

  std::optional<Pmu> pmu;  // None if sysfs lists no core PMU.
  Cpu cpu{};               // One that the case may use.
  CpuIdentity identity;
  std::string label;  // On a hybrid machine, the PMU's name.
};

// At least one. A kind that has none of the case's CPUs is left out.
std::vector<CoreType> CoreTypes(KernelRig& rig);

// From /proc/cpuinfo. Only x86 tells a guest that it is one.
CpuIdentity IdentifyCpu(std::string_view cpuinfo, Cpu cpu);

}  // namespace perfrig
