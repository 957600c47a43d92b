// The half of `perfrig check` that looks at a recording's events, features and damage.
#pragma once

#include "harness/core/analysis/findings.h"
#include "harness/core/perfdata/metadata.h"

namespace perfrig {

// Call it after the last record, when a pipe's metadata is complete.
void CheckMetadata(const Metadata& metadata, Findings& findings);

}  // namespace perfrig
