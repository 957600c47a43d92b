#include "harness/core/symbols/demangle.h"

#include <cstdlib>
#include <memory>

// Or libiberty declares a basename() that clashes with glibc's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace perfrig {

std::optional<std::string> Demangle(std::string_view name) {
  if (!name.starts_with("_Z") && !name.starts_with("_R") && !name.starts_with("_GLOBAL_")) {
    return std::nullopt;
  }
  const std::unique_ptr<char, decltype(&std::free)> text(
      cplus_demangle(std::string(name).c_str(), DMGL_AUTO), &std::free);
  if (!text) return std::nullopt;
  return text.get();
}

}  // namespace perfrig
