#include "runner/results/run_results.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace perfrig {

const Environment& RunResults::EnvironmentOf(const CaseResult& result) const {
  const auto found = std::find_if(hosts.begin(), hosts.end(),
                                  [&](const Environment& one) { return one.host == result.host; });
  return found != hosts.end() ? *found : hosts.front();
}

void RunResults::Sort() {
  std::sort(results.begin(), results.end(), [](const CaseResult& a, const CaseResult& b) {
    return std::tie(a.id, a.host) < std::tie(b.id, b.host);
  });
}

size_t StatusTally::total() const {
  return std::accumulate(counts_.begin(), counts_.end(), size_t{0});
}

size_t StatusTally::failures() const {
  size_t failures = 0;
  for (size_t status = 0; status < counts_.size(); ++status) {
    if (IsFailure(static_cast<Status>(status))) failures += counts_[status];
  }
  return failures;
}

std::string StatusTally::ToString() const {
  std::string text = fmt::format("{} passed, {} failed", Count(Status::kPass), failures());
  if (Count(Status::kSkip) != 0) text += fmt::format(", {} skipped", Count(Status::kSkip));
  for (const Status status : {Status::kXfail, Status::kXpass, Status::kFlaky}) {
    if (Count(status) != 0) text += fmt::format(", {} {}", Count(status), StatusName(status));
  }
  return text;
}

StatusTally TallyOf(const std::vector<CaseResult>& results) {
  StatusTally tally;
  for (const CaseResult& result : results) tally.Add(result.status);
  return tally;
}

Verdict Verdict::Of(const RunResults& run) {
  const StatusTally tally = TallyOf(run.results);
  if (tally.failures() != 0) return {Kind::kFail};
  if (!run.incomplete.empty()) return {Kind::kNone, run.incomplete};
  if (tally.total() == 0) return {Kind::kNone, "no case is selected"};
  if (tally.total() == tally.Count(Status::kSkip)) return {Kind::kNone, "every case was skipped"};
  return {Kind::kPass};
}

std::string_view Verdict::name() const {
  return std::to_array<std::string_view>({"PASS", "FAIL", "NO VERDICT"})[Raw(kind)];
}

std::vector<SkipGroup> GroupSkips(const std::vector<CaseResult>& results) {
  std::map<std::string_view, size_t> places;
  std::vector<SkipGroup> groups;
  for (const CaseResult& result : results) {
    if (result.status != Status::kSkip) continue;
    const auto [place, is_new] = places.emplace(result.reason, groups.size());
    if (is_new) groups.push_back({{result.reason, result.remedy}});
    groups[place->second].results.push_back(&result);
  }
  std::stable_sort(groups.begin(), groups.end(), [](const SkipGroup& a, const SkipGroup& b) {
    return a.results.size() > b.results.size();
  });
  return groups;
}

}  // namespace perfrig
