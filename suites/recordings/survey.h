// What a recording holds that decides how perf can be compared with core on it.
#pragma once

#include <set>

#include "harness/core/base/version.h"
#include "harness/core/perfdata/metadata.h"

namespace perfrig {

struct Survey {
  static Result<Survey> Of(const std::string& path);

  // Why this release of perf is not expected to read the recording. Empty if it is. `build_options`
  // is what `perf version --build-options` prints.
  std::string ObstacleFor(Version perf, std::string_view build_options) const;

  bool is_pipe = false;
  bool damaged = false;
  bool has_bad_feature = false;
  bool from_another_tool = false;
  bool has_aux_data = false;
  bool has_branch_calls = false;
  bool has_samples = false;
  uint32_t attr_size = 0;
  SampleType every_event_has = kAllSampleFields;
  SampleType any_event_has;
  std::set<RecordType> record_types;
  std::set<std::string> exited_tids;
};

}  // namespace perfrig
