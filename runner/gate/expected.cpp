#include "runner/gate/expected.h"

namespace perfrig {

Expected Expected::From(const CaseResult& result) {
  const Status status = ObservedStatus(result);
  if (status == Status::kPass || status == Status::kXpass) return {};
  if (status == Status::kFlaky) return {Status::kFail, true, result.reason};
  const bool sometimes = result.failed_runs != 0 && result.failed_runs < result.runs;
  return {status, sometimes, result.reason};
}

Change Classify(const Expected* expected, std::optional<Status> now) {
  const Status before = expected != nullptr ? expected->status : Status::kSkip;
  const bool intermittent = expected != nullptr && expected->intermittent;
  const bool held_the_gate = before != Status::kSkip && !IsFailure(before);
  if (!now) return held_the_gate ? Change::kMissing : Change::kNone;
  if (now == Status::kSkip)
    return held_the_gate && !intermittent ? Change::kNowSkipped : Change::kNone;
  if (IsFailure(*now)) {
    // A known wrong answer is no excuse for a crash or a hang.
    const bool known = IsFailure(before) && (now == before || now == Status::kFail);
    return known ? Change::kKnownFailure : Change::kNewFailure;
  }
  if (before == Status::kSkip) return Change::kNowRuns;
  const bool passes = now == Status::kPass || now == Status::kXpass;
  return passes && IsFailure(before) && !intermittent ? Change::kFixed : Change::kNone;
}

}  // namespace perfrig
