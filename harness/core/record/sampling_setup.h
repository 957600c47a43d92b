// Opens and maps a recording's events.
#pragma once

#include "harness/core/record/ring_set.h"
#include "harness/core/record/sampling_attrs.h"

namespace perfrig {

struct SamplingSetup {
  // With no groups, it samples cycles, or the CPU clock where there is no PMU. With no
  // `ring_pages`, the rings are as large as the samples call for and this user may lock.
  static Result<SamplingSetup> Open(Kernel& kernel, std::vector<GroupSpec> groups,
                                    const SessionTarget& target, SamplingOptions options,
                                    size_t ring_pages = 0);

  EventSet events;
  RingSet rings;
  size_t tracker = 0;                // Which event reports maps, names and tasks.
  std::vector<std::string> notices;  // Where the recording differs from what was asked for.
};

}  // namespace perfrig
