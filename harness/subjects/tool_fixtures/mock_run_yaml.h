// The `mock` and `measure` of a case.
#pragma once

#include "harness/subjects/measuring/mock_run.h"
#include "harness/suite/yaml/fixture_files.h"

namespace perfrig {

// Adds to what `setup` has.
Result<void> ReadMockSetup(const YamlNode& node, const FixtureFiles& files, MockSetup& setup);

// One run, or a list of them.
Result<std::vector<MockRun>> ReadMockRuns(const YamlNode& node, const FixtureFiles& files,
                                          const MockSetup& setup);

}  // namespace perfrig
