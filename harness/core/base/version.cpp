#include "harness/core/base/version.h"

#include <fmt/core.h>

#include <charconv>

namespace perfrig {

std::optional<Version> Version::Parse(std::string_view text) {
  if (text.empty() || text[0] < '0' || text[0] > '9') return std::nullopt;
  Version version;
  const char* at = text.data();
  const char* end = at + text.size();
  for (int* part : {&version.major, &version.minor, &version.patch}) {
    at = std::from_chars(at, end, *part).ptr;
    if (at == end || *at != '.') break;
    ++at;
  }
  return version;
}

std::string Version::ToString() const { return fmt::format("{}.{}.{}", major, minor, patch); }

}  // namespace perfrig
