// Lines from another process, without blocking for long.
#pragma once

#include <functional>
#include <limits>
#include <string>

#include "harness/core/base/file_descriptor.h"

namespace perfrig {

class LineReader {
 public:
  static constexpr double kForever = std::numeric_limits<double>::infinity();

  explicit LineReader(int fd) : fd_(fd) {}

  // The next line, without its newline. It is an error when the input ends (EPIPE), when no line
  // comes for `patience` seconds (ETIMEDOUT), and after an interruption (EINTR).
  Result<std::string> Next(double patience, const std::function<void()>& on_idle = {});

 private:
  int fd_;
  std::string pending_;
};

}  // namespace perfrig
