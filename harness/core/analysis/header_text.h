// `report --header-only`: a recording's features, in perf 6.12's words.
#pragma once

#include "harness/core/perfdata/metadata.h"

namespace perfrig {

// `everything` is perf's -I, which adds the topologies and the caches. Nothing here depends on this
// host, so an event's type is named from the recording's own list of PMUs.
std::string HeaderText(const Metadata& metadata, bool everything = false);

}  // namespace perfrig
