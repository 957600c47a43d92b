// The mock kernel's hardware models, from fixtures. docs/mock-kernel.md has the format.
#pragma once

#include "fakes/kernel/hardware.h"
#include "harness/suite/yaml/fixture_files.h"

namespace perfrig {

inline constexpr std::string_view kDefaultHardware = "intel";

// Every model, checked. A name that stands twice is an error.
Result<std::vector<HardwareModel>> LoadHardwareModels(const FixtureFiles& fixtures);

// An empty name means the default. An unknown one is an error that suggests the nearest.
Result<HardwareModel> FindHardwareModel(const FixtureFiles& fixtures, std::string_view name);

}  // namespace perfrig
