// A text file that the build put into the program: see perfrig_embed() in ci/cmake/runner.cmake.
#pragma once

#include <span>
#include <string_view>

namespace perfrig {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

}  // namespace perfrig
