#include "harness/suite/yaml/yaml_map.h"

#include <algorithm>

namespace perfrig {

Result<void> ReadMap(const YamlNode& node, std::span<const YamlField> fields) {
  for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
    const auto is_its_field = [&](const YamlField& field) { return field.key == entry.name; };
    if (std::any_of(fields.begin(), fields.end(), is_its_field)) continue;
    std::vector<std::string> keys;
    for (const YamlField& field : fields) keys.emplace_back(field.key);
    return entry.key.FailUnknown("key", keys);
  }
  for (const YamlField& field : fields) {
    if (const auto value = node.Find(field.key)) {
      PERFRIG_TRY(field.read(*value));
    } else if (field.required) {
      return node.Fail(fmt::format("missing key '{}'", field.key));
    }
  }
  return {};
}

Result<void> ReadYaml(const YamlNode& node, std::string& into) {
  into = PERFRIG_TRY(node.Text());
  return {};
}

Result<void> ReadYaml(const YamlNode& node, bool& into) {
  into = PERFRIG_TRY(node.Bool());
  return {};
}

Result<void> ReadYaml(const YamlNode& node, double& into) {
  into = PERFRIG_TRY(node.Real());
  return {};
}

Result<void> ReadYaml(const YamlNode& node, Version& into) {
  const std::string text = PERFRIG_TRY(node.Text());
  const auto version = Version::Parse(text);
  if (!version) return node.Fail(fmt::format("expected a version such as 6.12, found '{}'", text));
  into = *version;
  return {};
}

Result<void> ReadYaml(const YamlNode& node, std::vector<std::string>& into) {
  into = PERFRIG_TRY(node.Texts());
  return {};
}

Result<void> ReadYaml(const YamlNode& node, std::optional<YamlNode>& into) {
  into = node;
  return {};
}

Result<void> ReadYaml(const YamlNode& node, std::vector<YamlNode>& into) {
  into = PERFRIG_TRY(node.List());
  return {};
}

}  // namespace perfrig
