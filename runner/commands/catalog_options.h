// The options that say which cases a command is about.
#pragma once

#include "harness/suite/selection.h"
#include "runner/cli/option_helpers.h"

namespace perfrig {

// The program's own definitions with those of `fixtures`.
Result<Catalog> LoadCatalog(FixtureFiles fixtures, const Settings& settings);

struct CatalogOptions {
  std::vector<Option> Options();

  Result<Catalog> Load() const;

  Repeated fixtures;
  Selection selection;
  std::optional<Shard> shard;
  Settings settings;
};

}  // namespace perfrig
