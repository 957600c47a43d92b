// Adapters for other readers. docs/adapters.md is the reference for their keys.
#pragma once

#include "harness/subjects/tool/adapter.h"
#include "harness/suite/yaml/fixture_files.h"

namespace perfrig {

// Checks every adapter, and returns the one of that name: nothing, if the name is empty.
Result<std::optional<Adapter>> LoadAdapter(const FixtureFiles& files, const std::string& name);

}  // namespace perfrig
