#include "harness/suite/catalog.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

#include "harness/core/base/text.h"

namespace perfrig {
namespace {

// Ids become folder names, globs, and names in CTest, JUnit and KTAP.
constexpr size_t kLongestName = 200;

Result<void> CheckName(std::string_view kind, const std::string& name, const SourceLocation& at) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (!name.empty() && name.size() <= kLongestName &&
      std::all_of(name.begin(), name.end(), is_plain)) {
    return {};
  }
  return Fail("{}: {} name '{:.200}' must be 1 to {} ASCII letters, digits and underscores",
              at.ToString(), kind, name, kLongestName);
}

// Indexes a definition by name, unless the name is taken.
template <typename Definition>
Result<void> AddUnique(std::map<std::string, const Definition*>& index, std::string_view kind,
                       const std::string& name, const Definition& definition) {
  const auto [first, added] = index.emplace(name, &definition);
  if (added) return {};
  return Fail("{}: duplicate {} '{}', first defined at {}", definition.location.ToString(), kind,
              name, first->second->location.ToString());
}

std::vector<std::string> Union(std::vector<std::string> all, const std::vector<std::string>& more) {
  for (const std::string& word : more) {
    if (std::find(all.begin(), all.end(), word) == all.end()) all.push_back(word);
  }
  return all;
}

Traits Inherit(const Traits& suite, const Traits& own) {
  return {.on = own.on.empty() ? suite.on : own.on,
          .needs = Union(suite.needs, own.needs),
          .tags = Union(suite.tags, own.tags),
          .claims = suite.claims | own.claims,
          .timeout = own.timeout > 0 ? own.timeout : suite.timeout};
}

}  // namespace

bool Case::HasTag(std::string_view tag) const {
  return std::find(traits.tags.begin(), traits.tags.end(), tag) != traits.tags.end();
}

Result<Catalog> Catalog::Build(Registry registry, FixtureFiles fixtures, const Settings& settings) {
  for (const CaseSource& source : std::vector(registry.sources())) {
    PERFRIG_TRY(source(fixtures, settings, registry));
  }
  Catalog catalog;
  catalog.registry_ = std::make_unique<Registry>(std::move(registry));
  catalog.fixtures_ = std::move(fixtures);
  PERFRIG_TRY(catalog.CheckCapabilities());
  PERFRIG_TRY(catalog.AddCases());
  catalog.known_defects_ = PERFRIG_TRY(KnownDefects::Load(catalog.fixtures_, catalog.Ids()));
  return catalog;
}

Result<void> Catalog::CheckCapabilityName(const std::string& name) const {
  std::vector<std::string> names;
  for (const CapabilityDefinition& capability : capabilities()) {
    if (capability.name == name) return {};
  }
  for (const CapabilityDefinition& capability : capabilities()) names.push_back(capability.name);
  return Fail("{}", UnknownWordMessage("capability", name, names));
}

Result<void> Catalog::CheckNeeds(const std::vector<std::string>& needs,
                                 const SourceLocation& at) const {
  for (const std::string& need : needs) {
    if (auto known = CheckCapabilityName(need); !known) return InContext(at.ToString(), known);
  }
  return {};
}

Result<void> Catalog::CheckCapabilities() const {
  std::map<std::string, const CapabilityDefinition*> index;
  for (const CapabilityDefinition& capability : capabilities()) {
    PERFRIG_TRY(CheckNeeds(capability.needs, capability.location));
    for (const Subject subject : kEverySubject) {
      if (!capability.on.Has(subject)) continue;
      const std::string name = fmt::format("{}/{}", capability.name, SubjectName(subject));
      PERFRIG_TRY(AddUnique(index, "capability", name, capability));
    }
  }
  return {};
}

Result<void> Catalog::AddCases() {
  std::map<std::string, const SuiteDefinition*> suites;
  for (const SuiteDefinition& suite : registry_->suites()) {
    PERFRIG_TRY(CheckName("suite", suite.name, suite.location));
    PERFRIG_TRY(CheckNeeds(suite.traits.needs, suite.location));
    PERFRIG_TRY(AddUnique(suites, "suite", suite.name, suite));
  }
  std::map<std::string, const CaseDefinition*> names;
  for (const CaseDefinition& definition : registry_->cases()) {
    const SourceLocation& at = definition.location;
    const std::string name = definition.suite + '.' + definition.name;
    PERFRIG_TRY(CheckName("case", definition.name, at));
    PERFRIG_TRY(CheckNeeds(definition.traits.needs, at));
    for (const std::string& tag : definition.traits.tags) {
      if (tag.find_first_of(", ") != tag.npos) {
        return Fail("{}: tag '{}' is not one word; write several as [a, b]", at.ToString(), tag);
      }
    }
    PERFRIG_TRY(AddUnique(names, "case", name, definition));
    const auto suite = suites.find(definition.suite);
    if (suite == suites.end()) return Fail("{}: no suite '{}'", at.ToString(), definition.suite);
    const Traits traits = Inherit(suite->second->traits, definition.traits);
    if (traits.on.empty()) return Fail("{}: case '{}' is on no subject", at.ToString(), name);
    for (const Subject subject : kEverySubject) {
      if (!traits.on.Has(subject)) continue;
      cases_.push_back({fmt::format("{}/{}", name, SubjectName(subject)), subject, traits,
                        suite->second, &definition});
    }
  }
  std::sort(cases_.begin(), cases_.end(), [](const Case& a, const Case& b) { return a.id < b.id; });
  return {};
}

const Case* Catalog::Find(std::string_view id) const {
  const auto found = std::partition_point(cases_.begin(), cases_.end(),
                                          [&](const Case& entry) { return entry.id < id; });
  return found != cases_.end() && found->id == id ? &*found : nullptr;
}

const CapabilityDefinition* Catalog::FindCapability(std::string_view name, Subject subject) const {
  for (const CapabilityDefinition& capability : capabilities()) {
    if (capability.name == name && capability.on.Has(subject)) return &capability;
  }
  return nullptr;
}

std::vector<std::string> Catalog::Ids() const {
  std::vector<std::string> ids;
  for (const Case& entry : cases_) ids.push_back(entry.id);
  return ids;
}

}  // namespace perfrig
