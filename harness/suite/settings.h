// What the user chose for a run, as far as cases and their rigs need it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/base/version.h"

namespace perfrig {

class FixtureFiles;

struct Settings {
  uint64_t seed = 1;

  // Set by the runner before any probe or case.
  const FixtureFiles* fixtures = nullptr;

  // An absolute path, or empty if there is no perf. The runner asks it for its version.
  std::string perf;
  std::optional<Version> perf_version;

  // The mock kernel's hardware model, for cases that do not name one, and its seeded faults.
  std::string hardware;
  std::vector<std::string> faults;

  // The adapter of the reader that is the subject `tool`. Without one, that has no cases.
  std::string adapter;

  // A folder of perf.data files.
  std::string recordings;

  // Where a subject that was built with gcov is to put its counts, if anywhere.
  std::string gcov_prefix;

  // The kernel is a throwaway VM's, so a case may change its global state.
  bool disposable_kernel = false;
};

}  // namespace perfrig
