// The platforms that a known defect or a baseline's entry applies to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/core/base/version.h"
#include "harness/suite/yaml/yaml_node.h"

namespace perfrig {

// What a run ran on. Text that is not known is empty.
struct Platform {
  std::string kernel;  // The release, as uname gives it.
  std::string perf_version;
  std::string architecture;
  std::string cpu;

  bool operator==(const Platform&) const = default;
};

// Versions as people write them: "6.1" is every 6.1.x, ">=6.1 <6.13" must meet both bounds, and
// "6.1, >=6.12" either of the two.
class VersionRange {
 public:
  static Result<VersionRange> Parse(std::string_view text);

  bool Contains(Version version) const;

 private:
  struct Span {
    Version from;
    Version before;
  };

  static Result<Span> ParseBound(std::string_view word);

  std::vector<Span> spans_;
};

// A part that is left out matches everything.
struct Scope {
  bool Contains(const Platform& platform) const;

  std::optional<VersionRange> kernel;
  std::optional<VersionRange> perf;
  std::optional<std::string> architecture;  // A glob.
  std::optional<std::string> cpu;           // A glob.
};

Result<void> ReadYaml(const YamlNode& node, VersionRange& into);
Result<void> ReadYaml(const YamlNode& node, Scope& into);

}  // namespace perfrig
