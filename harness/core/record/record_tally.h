// What a recording's header needs to know of its records, gathered as they go by.
#pragma once

#include <set>

#include "harness/core/abi/records.h"
#include "harness/core/perfdata/features.h"

namespace perfrig {

class RecordTally {
 public:
  // `time_offset` is where every sample has its time, if they all have it in one place.
  explicit RecordTally(std::optional<uint8_t> time_offset = {}) : time_offset_(time_offset) {}

  // Whole records. One of an impossible size is an error.
  Result<void> Add(Bytes records);
  void AddMap(const Mmap2Record& map);

  uint64_t samples() const { return samples_; }
  uint64_t lost() const { return lost_; }
  uint64_t throttles() const { return throttles_; }
  std::optional<SampleTimes> sample_times() const;

  // Those of the programs and libraries that were mapped. Each is read when its map is first seen,
  // and only from the very file that was mapped, so a rebuilt program never lends its id.
  const std::vector<BuildIdEntry>& build_ids() const { return build_ids_; }

 private:
  void AddSample(const RecordView& view);
  void AddRare(const RecordView& view);

  std::optional<uint8_t> time_offset_;
  uint64_t samples_ = 0;
  uint64_t lost_ = 0;
  uint64_t throttles_ = 0;
  SampleTimes times_{.first = UINT64_MAX};
  std::set<std::string, std::less<>> seen_paths_;
  std::vector<BuildIdEntry> build_ids_;
};

}  // namespace perfrig
