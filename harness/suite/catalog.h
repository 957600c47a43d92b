// The checked contents of a registry: each case once for each of its subjects, in the order of ids.
#pragma once

#include <memory>

#include "harness/suite/known_defects.h"
#include "harness/suite/registry.h"
#include "harness/suite/yaml/fixture_files.h"

namespace perfrig {

struct Case {
  bool HasTag(std::string_view tag) const;

  std::string id;  // "suite.case/subject".
  Subject subject;
  Traits traits;  // With the suite's.
  const SuiteDefinition* suite;
  const CaseDefinition* definition;
};

class Catalog {
 public:
  // Runs the registry's sources, then checks names, duplicates, subjects, needs and known defects.
  static Result<Catalog> Build(Registry registry, FixtureFiles fixtures, const Settings& settings);

  const std::vector<Case>& cases() const { return cases_; }
  const std::vector<CapabilityDefinition>& capabilities() const {
    return registry_->capabilities();
  }
  const KnownDefects& known_defects() const { return known_defects_; }
  const FixtureFiles& fixtures() const { return fixtures_; }

  // Null if there is none.
  const Case* Find(std::string_view id) const;
  const CapabilityDefinition* FindCapability(std::string_view name, Subject subject) const;

  std::vector<std::string> Ids() const;
  Result<void> CheckCapabilityName(const std::string& name) const;

 private:
  Result<void> CheckNeeds(const std::vector<std::string>& needs, const SourceLocation& at) const;
  Result<void> CheckCapabilities() const;
  Result<void> AddCases();

  std::unique_ptr<Registry> registry_;
  FixtureFiles fixtures_;
  std::vector<Case> cases_;
  KnownDefects known_defects_;
};

}  // namespace perfrig
