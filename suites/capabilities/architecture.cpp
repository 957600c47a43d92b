// A case for one architecture needs it as a capability, so that every build has the same ids.
#include "harness/suite/registry.h"

namespace perfrig {
namespace {

Availability ProbeX86(CaseContext& /*context*/) {
#if defined(__x86_64__)
  return Availability::Present();
#else
  return Availability::Absent("the case is about x86-64", "run it on an x86-64 machine");
#endif
}

const bool kAdded = Registry::Global().Add(CapabilityDefinition{"arch.x86_64",
                                                                "The machine is x86-64",
                                                                kCore | kMock | kPerf | kKernel,
                                                                {__FILE__, __LINE__},
                                                                ProbeX86});

}  // namespace
}  // namespace perfrig
