#include "runner/reports/summary_text.h"

#include <map>

#include "runner/reports/result_text.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

// One broken thing can fail hundreds of cases. The report files have them all.
constexpr size_t kMostFailureBlocks = 50;

std::string Cases(size_t count) { return fmt::format("{} case{}", count, count == 1 ? "" : "s"); }

std::string FailuresText(const std::vector<CaseResult>& results) {
  // Cases that never ran, for want of the same capability, are told of once.
  std::map<std::string_view, size_t> alike;
  for (const CaseResult& result : results) {
    if (IsFailure(result.status) && !result.missing.empty()) ++alike[result.reason];
  }
  std::string text;
  size_t blocks = 0;
  for (const CaseResult& result : results) {
    if (!IsFailure(result.status) && result.status != Status::kFlaky) continue;
    const size_t count = result.missing.empty() ? 1 : std::exchange(alike[result.reason], 0);
    if (count == 0) continue;
    if (++blocks > kMostFailureBlocks) {
      text += fmt::format("{}{:<7} {}\n", blocks == kMostFailureBlocks + 1 ? "\n" : "",
                          StatusName(result.status), ResultName(result));
      continue;
    }
    text += '\n' + FailureBlock(result);
    if (count > 1) text += fmt::format("  The same stopped {} more.\n", Cases(count - 1));
  }
  return text;
}

std::string UnexpectedPassesText(const std::vector<CaseResult>& results) {
  std::string text;
  for (const CaseResult& result : results) {
    if (result.status != Status::kXpass) continue;
    text += fmt::format("XPASS {}: {}\n", ResultName(result), OneLine(result.reason));
  }
  return text.empty() ? text : '\n' + text;
}

std::string SkipsText(const std::vector<CaseResult>& results) {
  std::string text;
  for (const SkipGroup& group : GroupSkips(results)) {
    text +=
        fmt::format("Skipped {}: {}\n", Cases(group.results.size()), OneLine(group.obstacle.cause));
    text += PrefixLines("  remedy: ", OneLine(group.obstacle.remedy));
  }
  return text.empty() ? text : '\n' + text;
}

}  // namespace

std::string EnvironmentLine(const Environment& environment) {
  const Platform& platform = environment.platform;
  std::string line = fmt::format("Linux {} on {}", platform.kernel, platform.architecture);
  if (!platform.cpu.empty()) line += fmt::format(" ({})", platform.cpu);
  if (!platform.perf_version.empty()) line += ", perf " + platform.perf_version;
  return OneLine(fmt::format("{}, seed {}", line, environment.seed));
}

std::string SummaryText(const RunResults& run) {
  std::string text =
      SkipsText(run.results) + UnexpectedPassesText(run.results) + FailuresText(run.results) + '\n';
  std::map<std::string_view, StatusTally> subjects;
  for (const CaseResult& result : run.results) subjects[result.subject()].Add(result.status);
  for (const auto& [subject, tally] : subjects) {
    text += fmt::format("  {:<7} {}\n", OneLine(subject), tally.ToString());
  }
  const Verdict verdict = Verdict::Of(run);
  if (!verdict.reason.empty() || !run.incomplete.empty()) {
    text += PrefixLines("", verdict.reason.empty() ? run.incomplete : verdict.reason);
  }
  return text + fmt::format("{}: {} in {:.1f} s\n", verdict.name(), TallyOf(run.results).ToString(),
                            run.seconds);
}

}  // namespace perfrig
