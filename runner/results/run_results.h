// All that a run found, and the verdict that follows from it.
#pragma once

#include "harness/suite/case_result.h"
#include "harness/suite/selection.h"
#include "runner/results/environment.h"

namespace perfrig {

struct RunResults {
  // The machine that a result came from.
  const Environment& EnvironmentOf(const CaseResult& result) const;
  // By id, then host.
  void Sort();

  // Never empty. There are several after a merge, and each result then names its own.
  std::vector<Environment> hosts = {Environment()};
  std::optional<Shard> shard;
  uint64_t selection = 0;  // With a shard: the Fingerprint() of all the shards' cases.
  std::string incomplete;  // Why the run did not reach its end; empty if it did.
  double seconds = 0;
  std::vector<CaseResult> results;
};

class StatusTally {
 public:
  void Add(Status status) { ++counts_[Raw(status)]; }

  size_t Count(Status status) const { return counts_[Raw(status)]; }
  size_t total() const;
  size_t failures() const;
  // "12 passed, 1 failed, 3 skipped", and the rarer statuses if there are any.
  std::string ToString() const;

 private:
  std::array<size_t, kStatusNames.size()> counts_{};
};

StatusTally TallyOf(const std::vector<CaseResult>& results);

struct Verdict {
  enum class Kind : uint8_t { kPass, kFail, kNone };

  static Verdict Of(const RunResults& run);

  // "PASS", "FAIL" or "NO VERDICT".
  std::string_view name() const;

  Kind kind = Kind::kNone;
  std::string reason;  // For kNone.
};

// Skips that share a cause.
struct SkipGroup {
  Obstacle obstacle;
  std::vector<const CaseResult*> results;
};

// The largest first.
std::vector<SkipGroup> GroupSkips(const std::vector<CaseResult>& results);

}  // namespace perfrig
