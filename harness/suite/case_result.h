// The outcome of one case on one subject.
#pragma once

#include <array>

#include "harness/core/base/source_location.h"
#include "harness/suite/case_context.h"

namespace perfrig {

enum class Status : uint8_t {
  kPass,
  kFail,
  kSkip,
  kXfail,  // Failed exactly as a known defect or a baseline says.
  kXpass,  // Passed, though it is known to fail.
  kFlaky,  // Failed, then passed on a retry.
  kCrash,  // The case's process, or the kernel under it, died.
  kTimeout,
  kError,  // The case could not be run.
};

inline constexpr auto kStatusNames = std::to_array<std::string_view>(
    {"pass", "fail", "skip", "xfail", "xpass", "flaky", "crash", "timeout", "error"});

constexpr std::string_view StatusName(Status status) { return kStatusNames[Raw(status)]; }
Result<Status> ParseStatus(std::string_view name);

// Whether it turns the gate red.
constexpr bool IsFailure(Status status) {
  return status == Status::kFail || status == Status::kCrash || status == Status::kTimeout ||
         status == Status::kError;
}

// One assertion that did not hold.
struct CaseFailure {
  SourceLocation location;
  std::string message;
};

struct CaseResult {
  // "maps" and "merge_in" of "maps.merge_in/core", and "core".
  std::string_view suite() const;
  std::string_view name() const;
  std::string_view subject() const;

  std::string id;
  Status status = Status::kPass;
  std::string reason;  // One line; empty for a pass.
  double seconds = 0;

  std::string remedy;   // For a skip.
  std::string missing;  // The capability that the case lacked.
  std::vector<CaseFailure> failures;
  std::vector<Hint> hints;
  std::string output;  // The end of what a failing case printed.
  std::vector<Measurement> measurements;
  std::vector<std::string> exercised;

  uint64_t runs = 1;  // With retries and repeats.
  uint64_t failed_runs = 0;
  std::optional<uint64_t> seed;  // Of the run that failed, if it is not the run's first seed.

  std::optional<Status> observed;  // The status before a baseline changed it.
  std::string host;                // In results that are merged from several.
};

}  // namespace perfrig
