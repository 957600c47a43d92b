#include "harness/subjects/tool_fixtures/adapter_yaml.h"

#include "harness/core/base/text.h"
#include "harness/subjects/tool_fixtures/expectation_yaml.h"
#include "harness/subjects/tool_fixtures/yaml_values.h"

namespace perfrig {
namespace {

// One or several of `known`.
YamlReader Among(std::string kind, std::vector<std::string> known, std::vector<std::string>& into) {
  return [=, &into](const YamlNode& node) -> Result<void> {
    into.clear();
    for (const YamlNode& item : OneOrMany(node)) {
      into.push_back(known[PERFRIG_TRY(item.OneOf(kind, known))]);
    }
    return {};
  };
}

Result<void> ReadSampleLine(const YamlNode& node, Adapter::Line& line) {
  PERFRIG_TRY(ReadMap(node, {Required("match", line.pattern),
                             Required("fields", Among("field", RowFieldNames(), line.fields))}));
  if (line.pattern.groups() == line.fields.size() && !line.fields.empty()) return {};
  return node.Fail(fmt::format("expected a group for each field, found {} for {}",
                               line.pattern.groups(), line.fields.size()));
}

Result<void> ReadSkips(const YamlNode& node, Adapter& adapter) {
  for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
    adapter.skips.emplace_back(entry.name, PERFRIG_TRY(entry.value.Text()));
  }
  return {};
}

Result<void> ReadCommands(const YamlNode& node, Adapter& adapter) {
  for (const YamlNode& item : OneOrMany(node)) {
    adapter.commands.push_back(PERFRIG_TRY(ReadWords(item)));
    if (adapter.commands.back().empty()) return item.Fail("expected a program and its arguments");
  }
  if (adapter.commands.empty()) return node.Fail("expected at least one command");
  return {};
}

Result<Adapter> ReadAdapter(const YamlNode& root) {
  Adapter adapter{.location = root.location()};
  std::string description;
  PERFRIG_TRY(ReadMap(
      root,
      {
          Required("adapter", adapter.name),
          Optional("description", description),
          Required("run", [&](const YamlNode& node) { return ReadCommands(node, adapter); }),
          Required("sample",
                   [&](const YamlNode& node) { return ReadSampleLine(node, adapter.sample); }),
          Optional("frame", adapter.frame),
          Optional("ignore", adapter.ignored),
          Optional("forms", Among("form", RecordingFormNames(), adapter.forms)),
          Optional("skip", [&](const YamlNode& node) { return ReadSkips(node, adapter); }),
      }));
  if (adapter.frame && adapter.frame->groups() != 1) {
    return root.Find("frame")->Fail("expected one group, for the function's name");
  }
  return adapter;
}

}  // namespace

Result<std::optional<Adapter>> LoadAdapter(const FixtureFiles& files, const std::string& name) {
  std::optional<Adapter> chosen;
  std::vector<std::string> names;
  for (const YamlNode& root : files.Documents(FixtureKind::kAdapter)) {
    Adapter adapter = PERFRIG_TRY(ReadAdapter(root));
    if (std::ranges::count(names, adapter.name)) {
      return root.Fail(fmt::format("duplicate adapter '{}'", adapter.name));
    }
    names.push_back(adapter.name);
    if (adapter.name == name) chosen = std::move(adapter);
  }
  if (chosen || name.empty()) return chosen;
  return Fail("--adapter: {}", UnknownWordMessage("adapter", name, names));
}

}  // namespace perfrig
