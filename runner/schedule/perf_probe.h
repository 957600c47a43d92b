// The capability "perf": a binary that runs and says which perf it is.
#pragma once

#include "harness/suite/registry.h"

namespace perfrig {

// The labels of the hints in which the probe tells what it found.
inline constexpr std::string_view kPerfPathHint = "perf path";
inline constexpr std::string_view kPerfVersionHint = "perf version";

CapabilityDefinition PerfCapability();

}  // namespace perfrig
