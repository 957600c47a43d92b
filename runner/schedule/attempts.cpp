#include "runner/schedule/attempts.h"

namespace perfrig {
namespace {

int Gravity(Status status) {
  if (IsFailure(status)) return 3;
  if (status == Status::kXfail) return 2;
  return status == Status::kSkip ? 0 : 1;
}

}  // namespace

std::optional<CaseResult> Attempts::Add(CaseResult run) {
  const bool failed = IsFailure(run.status);
  const bool retry = failed && retries_used_ < options_.retries;
  // A skip on a retry is no sign that the case can pass.
  const bool for_good = !retry && (failed || (retries_used_ != 0 && run.status == Status::kSkip));
  ++runs_;
  failed_runs_ += failed ? 1 : 0;
  seconds_ += run.seconds;
  if (failed && repetition_ != 0) run.seed = next_seed();
  if (!shown_ || Gravity(run.status) > Gravity(shown_->status)) shown_ = std::move(run);
  failed_for_good_ |= for_good;
  retries_used_ = retry ? retries_used_ + 1 : 0;
  if (retry || ++repetition_ < options_.repeat) return std::nullopt;
  return Conclude();
}

CaseResult Attempts::Conclude() {
  CaseResult result = std::move(*shown_);
  result.runs = runs_;
  result.seconds = seconds_;
  if (runs_ > 1 && any_failed()) {
    result.failed_runs = failed_runs_;
    result.reason = fmt::format(
        "failed {} of {} runs ({:.3g}%): {}", failed_runs_, runs_,
        100.0 * static_cast<double>(failed_runs_) / static_cast<double>(runs_), result.reason);
    if (!failed_for_good_) result.status = Status::kFlaky;
  }
  return result;
}

}  // namespace perfrig
