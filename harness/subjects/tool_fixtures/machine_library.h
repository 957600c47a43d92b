// The fake machines that fixtures declare by name.
#pragma once

#include <map>

#include "fakes/machine/fake_machine.h"
#include "harness/suite/yaml/fixture_files.h"
#include "harness/suite/yaml/yaml_map.h"

namespace perfrig {

// The keys with which a machine, a suite or a case adds to `machine`: objects, events, header,
// files and records.
std::vector<YamlField> MachineKeys(FakeMachine& machine);

class MachineLibrary {
 public:
  static Result<MachineLibrary> Load(const FixtureFiles& files);

  std::vector<std::string> Names() const;
  // Null if there is none of that name.
  const FakeMachine* Find(const std::string& name) const;
  // A reader that sets `into` to the machine that a node names.
  YamlReader Reference(FakeMachine& into) const;

 private:
  // `path` holds the machines that are being built on this one.
  Result<void> Build(const YamlNode& name, const std::map<std::string, YamlNode>& documents,
                     std::vector<std::string> path);

  std::map<std::string, FakeMachine> machines_;
};

}  // namespace perfrig
