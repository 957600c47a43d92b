// Two runs, judged by the rule that a baseline applies.
#pragma once

#include "runner/gate/expected.h"
#include "runner/results/run_results.h"

namespace perfrig {

// Points into the runs that it was made of.
struct Comparison {
  struct Row {
    Change change;
    const CaseResult* before;  // Null for a new case.
    const CaseResult* now;     // Null for a missing one.
  };

  struct Difference {
    std::string label;
    std::string before;
    std::string now;
  };

  // Hosts are paired by name where both runs have that host. Otherwise a result is held against
  // a host of the same platform or, failing that, against the best that the case did anywhere.
  static Comparison Of(const RunResults& before, const RunResults& now);

  std::vector<Difference> differences;  // In the environment.
  std::vector<Row> rows;                // The worst changes first; none is Change::kNone.
  size_t unchanged = 0;
  Verdict verdict;
};

}  // namespace perfrig
