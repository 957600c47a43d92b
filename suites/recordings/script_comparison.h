// `perf script` beside `perfrig script` on one recording, sample by sample.
#pragma once

#include "harness/subjects/tool/tool_rig.h"

namespace perfrig {

// The rig's subject is a perf. Fails the running case at the first few samples that differ, or
// skips it if this perf cannot be expected to read the recording.
void CompareWithCore(ToolRig& rig, const std::string& path);

}  // namespace perfrig
