// The release of a kernel or of perf.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace perfrig {

struct Version {
  // Reads the leading "6", "6.12" or "6.12.3" of text such as "6.12.3-rc1" or "6.8.g1a2b".
  static std::optional<Version> Parse(std::string_view text);

  std::string ToString() const;
  auto operator<=>(const Version&) const = default;

  int major = 0;
  int minor = 0;
  int patch = 0;
};

}  // namespace perfrig
