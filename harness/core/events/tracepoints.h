// The tracepoints that tracefs lists.
#pragma once

#include <string>
#include <vector>

#include "harness/core/base/system_files.h"

namespace perfrig {

// Where tracefs is mounted. An error says how to mount it, or that it cannot be read.
Result<std::string> FindTracefs(const SystemFiles& files);

struct Tracepoint {
  std::string name;  // "SYSTEM:NAME"
  uint64_t id = 0;   // attr.config
};

// Both parts may be globs. Finding none is an error that suggests the nearest name.
Result<std::vector<Tracepoint>> FindTracepoints(const SystemFiles& files, std::string_view system,
                                                std::string_view name);

}  // namespace perfrig
