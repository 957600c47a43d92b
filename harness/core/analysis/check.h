// Strict validation of a perf.data.
#pragma once

#include "harness/core/analysis/findings.h"
#include "harness/core/perfdata/reader.h"

namespace perfrig {

// Takes a path as Reader::Open() does. Only input that cannot be read, or that is no perf.data at
// all, is an error: anything else is a finding. Reads no file but the recording.
Result<CheckReport> CheckRecording(const std::string& path);

// With a reader in time order that has not been read from.
CheckReport CheckRecording(Reader& reader);

}  // namespace perfrig
