#include "harness/subjects/tool_fixtures/yaml_values.h"

#include <absl/strings/escaping.h>

#include <filesystem>

#include "fakes/machine/machine_writer.h"

namespace perfrig {

std::vector<YamlNode> OneOrMany(const YamlNode& node) {
  return node.IsList() ? *node.List() : std::vector{node};
}

Result<uint64_t> ReadBits(const YamlNode& node, const std::vector<std::string>& names) {
  uint64_t bits = 0;
  for (const YamlNode& item : OneOrMany(node)) {
    bits |= uint64_t{1} << PERFRIG_TRY(item.OneOf("word", names));
  }
  return bits;
}

YamlReader HexBytes(std::vector<std::byte>& into, size_t most) {
  return [&into, most](const YamlNode& node) -> Result<void> {
    std::string digits = PERFRIG_TRY(node.Text());
    std::erase_if(digits, [](char c) { return c == ' ' || c == '\n'; });
    if (digits.size() % 2 || digits.find_first_not_of("0123456789abcdefABCDEF") != digits.npos) {
      return node.Fail("expected pairs of hex digits");
    }
    if (digits.size() / 2 > most) return node.Fail(fmt::format("expected at most {} bytes", most));
    const std::string bytes = absl::HexStringToBytes(digits);
    into.assign(AsBytes(bytes).begin(), AsBytes(bytes).end());
    return {};
  };
}

Result<std::string> ReadInnerPath(const YamlNode& node) {
  std::string path = PERFRIG_TRY(node.Text());
  if (path.empty() || path.ends_with('/') || ("/" + path + "/").find("/../") != path.npos) {
    return node.Fail("expected the path of a file, without '..'");
  }
  const std::string inner = std::filesystem::path(path).lexically_normal().relative_path();
  if (inner == kRecordingName) {
    return node.Fail(fmt::format("the name '{}' is taken by the machine's own file", inner));
  }
  return path;
}

}  // namespace perfrig
