// A text file that the build put into the program: see perfrig_embed() in ci/cmake/targets.cmake.
#pragma once

#include <span>
#include <string_view>

namespace perfrig {

struct EmbeddedFile {
  std::string_view path;  // From the project's root.
  std::string_view text;
};

}  // namespace perfrig
