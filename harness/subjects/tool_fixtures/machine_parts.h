// The parts of a fake machine in YAML. docs/fixtures.md is the reference for their keys.
#pragma once

#include "fakes/machine/fake_machine.h"
#include "harness/subjects/tool_fixtures/yaml_values.h"

namespace perfrig {

// Each adds to `machine`, except that events replace its earlier ones.
Result<void> ReadObjects(const YamlNode& node, FakeMachine& machine);
Result<void> ReadFiles(const YamlNode& node, FakeMachine& machine);
Result<void> ReadEvents(const YamlNode& node, FakeMachine& machine);
Result<void> ReadHeader(const YamlNode& node, FakeMachine& machine);
Result<void> ReadRecords(const YamlNode& node, FakeMachine& machine);

// An event's name, or its place from 0.
YamlReader EventReference(const FakeMachine& machine, size_t& into);
// An object's name, or a path that starts with '/' or '['. A path gives an object of its own.
YamlReader ObjectReference(const FakeMachine& machine, FakeObject& into);
YamlReader Mode(std::optional<CpuMode>& into);

}  // namespace perfrig
