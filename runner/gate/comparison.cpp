#include "runner/gate/comparison.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <set>

namespace perfrig {
namespace {

std::vector<Comparison::Difference> Differences(const RunResults& before, const RunResults& now) {
  std::map<std::string, std::array<std::set<std::string>, 2>> facts;
  for (const RunResults* run : {&before, &now}) {
    for (const Environment& host : run->hosts) {
      for (const auto& [label, text] : host.Facts()) facts[label][run == &now ? 1 : 0].insert(text);
    }
  }
  const auto joined = [](const std::set<std::string>& texts) {
    return texts.empty() ? "none" : absl::StrJoin(texts, "; ");
  };
  std::vector<Comparison::Difference> differences;
  for (const auto& [label, texts] : facts) {
    if (texts[0] != texts[1]) differences.push_back({label, joined(texts[0]), joined(texts[1])});
  }
  return differences;
}

// How well an old result stands in for a new one of the same case.
int Likeness(const Environment& old_host, const CaseResult& old_result, const Environment& host) {
  const Status status = ObservedStatus(old_result);
  return (old_host.host == host.host ? 8 : 0) + (old_host.platform == host.platform ? 4 : 0) +
         (old_host.platform.cpu == host.platform.cpu ? 2 : 0) +
         (status != Status::kSkip && !IsFailure(status) ? 1 : 0);
}

// Finds the old result that a new one is held against, among those of the same id.
class Counterparts {
 public:
  explicit Counterparts(const RunResults& before) {
    std::map<std::string_view, const Environment*> hosts;
    for (const CaseResult& result : before.results) {
      const Environment*& host = hosts[result.host];
      if (host == nullptr) host = &before.EnvironmentOf(result);
      by_id_[result.id].emplace_back(host, &result);
    }
  }

  const CaseResult* Find(const std::string& id, const Environment& host) const {
    const auto found = by_id_.find(id);
    if (found == by_id_.end()) return nullptr;
    const auto less_alike = [&](const auto& a, const auto& b) {
      return Likeness(*a.first, *a.second, host) < Likeness(*b.first, *b.second, host);
    };
    return std::max_element(found->second.begin(), found->second.end(), less_alike)->second;
  }

 private:
  std::map<std::string_view, std::vector<std::pair<const Environment*, const CaseResult*>>> by_id_;
};

}  // namespace

Comparison Comparison::Of(const RunResults& before, const RunResults& now) {
  Comparison comparison = {Differences(before, now)};
  const auto add = [&](const CaseResult* old_result, const CaseResult* result) {
    const Expected expected = old_result ? Expected::From(*old_result) : Expected();
    const Change change = Classify(old_result ? &expected : nullptr,
                                   result ? std::optional(ObservedStatus(*result)) : std::nullopt);
    if (change != Change::kNone) comparison.rows.push_back({change, old_result, result});
    if (change == Change::kNone && result != nullptr) ++comparison.unchanged;
  };
  const Counterparts counterparts(before);
  std::set<const CaseResult*> paired;
  std::map<std::string_view, size_t> surplus;  // By id: how many fewer results there are now.
  for (const CaseResult& result : before.results) ++surplus[result.id];
  for (const CaseResult& result : now.results) {
    const CaseResult* old_result = counterparts.Find(result.id, now.EnvironmentOf(result));
    add(old_result, &result);
    paired.insert(old_result);
    if (size_t& count = surplus[result.id]; count != 0) --count;
  }
  for (const CaseResult& result : before.results) {
    if (size_t& count = surplus[result.id]; count != 0 && !paired.contains(&result)) {
      --count;
      add(&result, nullptr);
    }
  }
  std::stable_sort(comparison.rows.begin(), comparison.rows.end(),
                   [](const Row& a, const Row& b) { return a.change < b.change; });

  const Verdict own = Verdict::Of(now);
  const bool regressed = !comparison.rows.empty() && IsRegression(comparison.rows[0].change);
  comparison.verdict = regressed                 ? Verdict{Verdict::Kind::kFail}
                       : !now.incomplete.empty() ? Verdict{Verdict::Kind::kNone, now.incomplete}
                       : own.kind == Verdict::Kind::kNone ? own
                                                          : Verdict{Verdict::Kind::kPass};
  return comparison;
}

}  // namespace perfrig
