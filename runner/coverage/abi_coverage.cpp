#include "runner/coverage/abi_coverage.h"

#include <algorithm>
#include <set>

#include "harness/core/base/files.h"
#include "harness/suite/abi_items.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

std::string_view WithoutSubject(const CaseResult& result) {
  return std::string_view(result.id).substr(0, result.id.rfind('/'));
}

std::string_view GroupOf(std::string_view item) { return item.substr(0, item.find('.')); }

}  // namespace

AbiCoverage::AbiCoverage(const RunResults& run) : items_(AbiItems()) {
  std::map<std::string_view, size_t> places;
  for (const std::string& item : items_) places.emplace(item, places.size());
  std::map<std::string_view, std::set<size_t>> used_anywhere;
  for (const CaseResult& result : run.results) {
    std::vector<Use>& uses =
        subjects_.try_emplace(OneLine(result.subject()), items_.size()).first->second;
    for (const std::string& item : result.exercised) {
      const auto place = places.find(item);
      if (place == places.end() || result.status == Status::kSkip) continue;
      ++uses[place->second].cases;
      used_anywhere[WithoutSubject(result)].insert(place->second);
    }
  }
  for (const CaseResult& result : run.results) {
    if (result.observed.value_or(result.status) != Status::kSkip) continue;
    std::vector<Use>& uses = subjects_.at(OneLine(result.subject()));
    for (const size_t place : used_anywhere[WithoutSubject(result)]) uses[place].skipped = true;
  }
}

std::string_view AbiCoverage::Use::state() const {
  return cases != 0 ? "exercised" : skipped ? "skipped" : "untested";
}

bool AbiCoverage::IsExercised(size_t item) const {
  return std::any_of(subjects_.begin(), subjects_.end(),
                     [&](const auto& subject) { return subject.second[item].cases != 0; });
}

Share AbiCoverage::share() const {
  Share share;
  for (size_t item = 0; item < items_.size(); ++item) share += {IsExercised(item) ? 1U : 0U, 1};
  return share;
}

std::string AbiCoverage::Summary() const {
  std::string text = fmt::format("  {:<8}", "");
  for (const auto& [subject, uses] : subjects_) text += fmt::format(" {:<20}", subject);
  for (size_t first = 0, last = 0; first < items_.size(); first = last) {
    while (last < items_.size() && GroupOf(items_[last]) == GroupOf(items_[first])) ++last;
    text += fmt::format("\n  {:<8}", GroupOf(items_[first]));
    for (const auto& [subject, uses] : subjects_) {
      std::map<std::string_view, size_t> states;
      for (size_t item = first; item < last; ++item) ++states[uses[item].state()];
      std::string cell = fmt::format("{}/{}", states["exercised"], last - first);
      if (states["skipped"] != 0) cell += fmt::format(", {} skipped", states["skipped"]);
      text += fmt::format(" {:<20}", cell);
    }
  }
  text += fmt::format("\n  on any subject: {}\n", share().ToString());
  std::string unused;
  for (size_t item = 0; item < items_.size(); ++item) {
    if (!IsExercised(item)) unused += ' ' + items_[item];
  }
  return unused.empty() ? text : fmt::format("{}  on none:{}\n", text, unused);
}

std::string AbiCoverage::Table() const {
  std::string text = "item";
  for (const auto& [subject, uses] : subjects_) text += '\t' + subject;
  for (size_t item = 0; item < items_.size(); ++item) {
    text += '\n' + items_[item];
    for (const auto& [subject, uses] : subjects_) text += fmt::format("\t{}", uses[item].state());
  }
  return text + '\n';
}

Result<LineCoverage> AbiCoverage::WriteListings(const std::string& folder) const {
  LineCoverage coverage;
  for (const auto& [subject, uses] : subjects_) {
    const std::string path = fmt::format("{}/{}.txt", folder, subject);
    std::string text;
    for (size_t item = 0; item < items_.size(); ++item) {
      text += fmt::format("{:<34} {}\n", items_[item], uses[item].state());
      coverage[path][item + 1] = uses[item].cases;
    }
    PERFRIG_TRY(WriteFile(path, text));
  }
  return coverage;
}

}  // namespace perfrig
