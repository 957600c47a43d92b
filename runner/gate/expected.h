// The gate's one rule: how a case's result stands to what was expected of it. Baselines and
// comparisons both use it.
#pragma once

#include "harness/suite/case_result.h"

namespace perfrig {

struct Expected {
  // What a result leads one to expect of the next run.
  static Expected From(const CaseResult& result);

  Status status = Status::kPass;  // Never kXpass or kFlaky.
  // A failing case may also pass, and a passing case may also skip.
  bool intermittent = false;
  std::string reason;
  std::string link;

  auto operator<=>(const Expected&) const = default;
};

enum class Change : uint8_t {
  kNewFailure,
  kNowSkipped,  // It used to run and hold the gate.
  kMissing,     // Likewise, and now it has no result at all.
  kFixed,
  kKnownFailure,
  kNowRuns,  // It is new, or used to skip.
  kNone,
};

constexpr bool IsRegression(Change change) { return change <= Change::kMissing; }

// The status as the case itself gave it, whatever a baseline made of it.
inline Status ObservedStatus(const CaseResult& result) {
  return result.observed.value_or(result.status);
}

// `expected` is null for a case that nothing is known of, and `now` is empty for a missing one.
Change Classify(const Expected* expected, std::optional<Status> now);

}  // namespace perfrig
