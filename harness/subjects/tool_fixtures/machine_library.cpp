#include "harness/subjects/tool_fixtures/machine_library.h"

#include <absl/strings/str_join.h>

#include "harness/subjects/tool_fixtures/machine_parts.h"

namespace perfrig {
namespace {

template <typename T>
std::vector<std::string> KeysOf(const std::map<std::string, T>& map) {
  std::vector<std::string> keys;
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

}  // namespace

std::vector<YamlField> MachineKeys(FakeMachine& machine) {
  const auto key = [&](std::string_view name, Result<void> (*read)(const YamlNode&, FakeMachine&)) {
    return Optional(name, [&machine, read](const YamlNode& node) { return read(node, machine); });
  };
  return {key("objects", ReadObjects), key("events", ReadEvents), key("header", ReadHeader),
          key("files", ReadFiles), key("records", ReadRecords)};
}

Result<MachineLibrary> MachineLibrary::Load(const FixtureFiles& files) {
  std::map<std::string, YamlNode> documents;
  for (const YamlNode& root : files.Documents(FixtureKind::kMachine)) {
    const YamlNode name = *root.Find("machine");
    const auto [first, added] = documents.emplace(PERFRIG_TRY(name.Text()), root);
    if (added) continue;
    return name.Fail(fmt::format("duplicate machine '{}'; the first is at {}", first->first,
                                 first->second.location().ToString()));
  }
  MachineLibrary library;
  for (const auto& [name, root] : documents) {
    PERFRIG_TRY(library.Build(*root.Find("machine"), documents, {}));
  }
  return library;
}

Result<void> MachineLibrary::Build(const YamlNode& name,
                                   const std::map<std::string, YamlNode>& documents,
                                   std::vector<std::string> path) {
  const std::string text = PERFRIG_TRY(name.Text());
  if (machines_.contains(text)) return {};
  if (!documents.contains(text)) return name.FailUnknown("machine", KeysOf(documents));
  path.push_back(text);
  if (std::ranges::count(path, text) > 1) {
    return name.Fail("machines extend each other in a cycle: " + absl::StrJoin(path, " -> "));
  }
  FakeMachine machine;
  std::string unused;
  std::vector<std::string> included;
  const auto extend = [&](const YamlNode& base) -> Result<void> {
    PERFRIG_TRY(Build(base, documents, path));
    return Reference(machine)(base);
  };
  std::vector<YamlField> keys = MachineKeys(machine);
  keys.insert(keys.begin(), {Required("machine", unused), Optional("description", unused),
                             Optional(kIncludeKey, included), Optional("extends", extend)});
  PERFRIG_TRY(ReadMap(documents.at(text), keys));
  machines_.emplace(text, std::move(machine));
  return {};
}

std::vector<std::string> MachineLibrary::Names() const { return KeysOf(machines_); }

const FakeMachine* MachineLibrary::Find(const std::string& name) const {
  const auto found = machines_.find(name);
  return found == machines_.end() ? nullptr : &found->second;
}

YamlReader MachineLibrary::Reference(FakeMachine& into) const {
  return [this, &into](const YamlNode& node) -> Result<void> {
    const FakeMachine* machine = Find(PERFRIG_TRY(node.Text()));
    if (!machine) return node.FailUnknown("machine", Names());
    into = *machine;
    return {};
  };
}

}  // namespace perfrig
