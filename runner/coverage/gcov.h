// Line counts from a build that gcc instrumented with --coverage.
#pragma once

#include <vector>

#include "harness/core/base/result.h"
#include "runner/coverage/line_coverage.h"

namespace perfrig {

// The .gcno files under a build folder, as absolute paths. Having none is an error.
Result<std::vector<std::string>> FindNotes(const std::string& build);

struct GcovRequest {
  std::string program = "gcov";  // Must match the compiler.
  std::vector<std::string> notes;
  // The counts of /a/b.gcno are in PREFIX/a/b.gcda, as GCOV_PREFIX puts them. May be empty.
  std::string prefix;
  // Globs over a source's path or any tail of it; a folder takes all below it. With none to
  // include, all but system headers are.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
};

// An object that never ran counts with all its lines at zero. Finding no counts at all is an error.
Result<LineCoverage> ReadGcov(const GcovRequest& request);

}  // namespace perfrig
