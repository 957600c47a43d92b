// What a tool makes of event names.
#pragma once

#include "harness/subjects/tool/tool_rig.h"

namespace perfrig {

// The type and config of each name, on a machine with one kind of core. Neighbours must differ.
// perf shows an attr only as it opens the event, so it needs the capability "perf.opens_events".
Result<std::vector<Attr>> AttrsOfNames(ToolRig& rig, const std::vector<std::string>& names);

}  // namespace perfrig
