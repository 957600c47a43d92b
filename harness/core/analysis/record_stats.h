// `report --stats`: how many records of each type a recording has.
#pragma once

#include "harness/core/perfdata/reader.h"

namespace perfrig {

struct RecordStats {
  struct OfEvent {
    std::string name;
    uint64_t samples = 0;  // A sample that reads a group counts for each member that moved.
    uint64_t lost_samples = 0;
    uint64_t filtered_samples = 0;  // Dropped on purpose, by a BPF filter.
  };

  uint64_t total = 0;
  std::map<RecordType, uint64_t> by_type;  // Unknown types too.
  std::vector<OfEvent> events;
  bool has_aux_data = false;
  Result<void> status;  // An error if the counts leave out a part of the recording.
};

// Reads to the end. RecordOrder::kStored is the faster order, and gives perf's counts.
RecordStats CountRecords(Reader& reader);

std::string RecordStatsText(const RecordStats& stats);

}  // namespace perfrig
