#include "harness/core/analysis/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace perfrig {

std::string_view SeverityName(Severity severity) {
  constexpr std::string_view kNames[] = {"error", "warning", "note"};
  return kNames[static_cast<size_t>(severity)];
}

bool CheckReport::sound() const {
  return findings.empty() || findings.front().severity != Severity::kError;
}

std::string CheckReport::ToString() const {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("{}:{:#x}: {}: {}", finding.file, finding.offset,
                        SeverityName(finding.severity), finding.message);
    if (finding.count > 1) text += fmt::format(" (and {} more)", finding.count - 1);
    text += fmt::format(" [{}]\n", finding.code);
  }
  return text +
         fmt::format("{}: {} records, {} samples, {} records lost, {} samples lost, {} throttles\n",
                     sound() ? "sound" : "NOT SOUND", records, samples, lost_records, lost_samples,
                     throttles);
}

bool Findings::CountAgain(const Rule& rule) {
  for (Finding& finding : all_) {
    if (finding.code != rule.code) continue;
    ++finding.count;
    return true;
  }
  return false;
}

std::vector<Finding> Findings::Take() {
  std::stable_sort(all_.begin(), all_.end(), [](const Finding& a, const Finding& b) {
    return std::tie(a.severity, a.offset) < std::tie(b.severity, b.offset);
  });
  return std::move(all_);
}

}  // namespace perfrig
