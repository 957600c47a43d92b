// A YAML map with a fixed set of keys, read from a table. A key outside the table is an error that
// suggests the nearest one, so a typo is never silently dropped.
//
//   Mapping mapping;
//   PERFRIG_TRY(ReadMap(node, {Required("start", mapping.start), Optional("file", mapping.file)}));
#pragma once

#include <functional>
#include <initializer_list>
#include <span>

#include "harness/core/base/version.h"
#include "harness/suite/yaml/yaml_node.h"

namespace perfrig {

using YamlReader = std::function<Result<void>(const YamlNode&)>;

struct YamlField {
  std::string_view key;
  bool required = false;
  YamlReader read;
};

// Runs the fields' readers in the table's order, so one may rely on those before it.
Result<void> ReadMap(const YamlNode& node, std::span<const YamlField> fields);
inline Result<void> ReadMap(const YamlNode& node, std::initializer_list<YamlField> fields) {
  return ReadMap(node, std::span(fields.begin(), fields.end()));
}

// What Required() and Optional() can fill. For a type of your own, add an overload in namespace
// perfrig; optionals and vectors of it then work too.
Result<void> ReadYaml(const YamlNode& node, std::string& into);
Result<void> ReadYaml(const YamlNode& node, bool& into);
Result<void> ReadYaml(const YamlNode& node, double& into);
Result<void> ReadYaml(const YamlNode& node, Version& into);
Result<void> ReadYaml(const YamlNode& node, std::vector<std::string>& into);
Result<void> ReadYaml(const YamlNode& node, std::optional<YamlNode>& into);
Result<void> ReadYaml(const YamlNode& node, std::vector<YamlNode>& into);

template <typename T>
requires std::integral<T> || StrongNumber<T> Result<void> ReadYaml(const YamlNode& node, T& into) {
  into = PERFRIG_TRY(node.Number<T>());
  return {};
}

template <typename T>
Result<void> ReadYaml(const YamlNode& node, std::optional<T>& into) {
  return ReadYaml(node, into.emplace());
}

template <typename T>
Result<void> ReadYaml(const YamlNode& node, std::vector<T>& into) {
  into.clear();
  for (const YamlNode& item : PERFRIG_TRY(node.List())) {
    PERFRIG_TRY(ReadYaml(item, into.emplace_back()));
  }
  return {};
}

// `target` is a variable to fill, or a function that takes the node and returns Result<void>.
template <typename Target>
YamlField Optional(std::string_view key, Target&& target) {
  if constexpr (std::is_invocable_v<Target, const YamlNode&>) {
    return {key, false, std::forward<Target>(target)};
  } else {
    return {key, false, [&target](const YamlNode& node) { return ReadYaml(node, target); }};
  }
}

template <typename Target>
YamlField Required(std::string_view key, Target&& target) {
  return {key, true, Optional(key, std::forward<Target>(target)).read};
}

}  // namespace perfrig
