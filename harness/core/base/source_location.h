// A place in a text file, for messages.
#pragma once

#include <fmt/core.h>

#include <string>

namespace perfrig {

struct SourceLocation {
  // "FILE:LINE:COLUMN", as far as they are known.
  std::string ToString() const {
    if (line == 0) return file;
    return column == 0 ? fmt::format("{}:{}", file, line)
                       : fmt::format("{}:{}:{}", file, line, column);
  }

  std::string file;
  int line = 0;    // From 1.
  int column = 0;  // From 1.
};

}  // namespace perfrig
