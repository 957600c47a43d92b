// The mock kernel's hardware models, from fixtures. docs/mock-kernel.md has the format.
#pragma once

#include "fakes/kernel/hardware.h"
#include "harness/suite/yaml/fixture_files.h"
#include "harness/suite/yaml/yaml_map.h"

namespace perfrig {

inline constexpr std::string_view kDefaultHardware = "intel";

// The keys that add to a model, or change it: `cpus`, `pmus` and `files`.
std::vector<YamlField> HardwareChangeKeys(HardwareModel& model);

// Every model, checked. A name that stands twice is an error.
Result<std::vector<HardwareModel>> LoadHardwareModels(const FixtureFiles& fixtures);

// An empty name means the default. An unknown one is an error that suggests the nearest.
Result<HardwareModel> FindHardwareModel(const FixtureFiles& fixtures, std::string_view name);
// The same in FixtureFiles::Load(paths), but without parsing every suite for a shipped model.
Result<HardwareModel> LoadHardwareModel(const std::vector<std::string>& paths,
                                        std::string_view name);

}  // namespace perfrig
