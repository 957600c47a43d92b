// Time order in bounded memory for a recording that has no round markers, such as a directory or
// simpleperf's files. One pass ahead notes, for each block of records, the oldest time from there
// to the end of the file: nothing older is still to come.
#pragma once

#include "harness/core/perfdata/recording.h"

namespace perfrig {

inline constexpr size_t kRecordsPerBlock = 8192;

// For each block of the input. Nothing if it has round markers after all, or cannot be read twice.
std::optional<std::vector<uint64_t>> FindHorizons(const RecordInput& input, Recording& recording);

}  // namespace perfrig
