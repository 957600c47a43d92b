// The machine that a run ran on.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/suite/scope.h"

namespace perfrig {

struct Environment {
  // This machine's, as far as it tells without running anything: the perf version is left empty.
  static Environment OfThisMachine();

  // Each fact as a label and its text, for people. Those that are not known are left out.
  std::vector<std::pair<std::string, std::string>> Facts() const;

  std::string host;
  Platform platform;
  uint64_t cpus = 0;
  std::vector<std::string> pmus;
  std::optional<int> paranoid;
  uint64_t seed = 0;
};

}  // namespace perfrig
