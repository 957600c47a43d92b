// What a kernel says about itself through sysfs, procfs and tracefs.
#pragma once

#include <string>
#include <vector>

#include "harness/core/base/result.h"

namespace perfrig {

// Paths are absolute, as on Linux: "/sys/bus/event_source/devices/cpu/type". An error names the
// path and keeps the errno.
class SystemFiles {
 public:
  virtual ~SystemFiles() = default;

  // The whole content, with its final newline.
  virtual Result<std::string> ReadFile(const std::string& path) const = 0;
  // The names in a folder, sorted, without "." and "..".
  virtual Result<std::vector<std::string>> ListFolder(const std::string& path) const = 0;
};

}  // namespace perfrig
