// Whether the lines that a patch adds or changes were reached.
#pragma once

#include <set>
#include <string_view>

#include "harness/core/base/result.h"
#include "runner/coverage/line_coverage.h"

namespace perfrig {

// The new line numbers, by the path after "+++".
using ChangedLines = std::map<std::string, std::set<uint64_t>>;

// One unified diff, as git diff, git show or diff -u print it. A file that is patched twice is an
// error, since the first patch's numbers no longer hold.
Result<ChangedLines> ParsePatch(std::string_view text, const std::string& path);

struct PatchCoverage {
  static PatchCoverage Of(const ChangedLines& changed, const LineCoverage& coverage);

  // A line for each file, with the lines that never ran.
  std::string text;
  Share share;  // Of the changed lines that hold code.
};

}  // namespace perfrig
