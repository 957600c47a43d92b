#include "runner/reports/ktap.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <span>

#include "runner/reports/result_text.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

// A '#' would start a directive, and the kernel's parser takes a version line, or the end of a
// boot log, from anywhere in a line.
std::string Inert(std::string_view text) {
  return absl::StrReplaceAll(std::string(text),
                             {{"#", "\\x23"},
                              {"TAP version", "TAP\\x20version"},
                              {"Kernel panic - not syncing:", "Kernel panic, not syncing:"},
                              {"List of all partitions:", "List of all partitions\\x3a"},
                              {"reboot: System halted", "reboot\\x3a System halted"}});
}

std::string Diagnostics(std::string_view indent, std::string_view text) {
  // The bar keeps a line from passing for "# Subtest: name".
  return PrefixLines(fmt::format("{}# | ", indent), Inert(text));
}

// kunit.py knows no directive but SKIP: it would count "not ok ... # XFAIL" as a failure.
std::string CaseLines(size_t number, const CaseResult& result) {
  const bool has_details = IsFailure(result.status) || result.status == Status::kFlaky;
  std::string note;
  if (result.status == Status::kSkip) note = " # SKIP " + Inert(OneLine(result.reason));
  if (result.status == Status::kXfail) note = " # XFAIL " + Inert(OneLine(result.reason));
  if (result.status == Status::kTimeout) note = " # TIMEOUT";
  if (result.status == Status::kError || result.status == Status::kCrash) note = " # ERROR";
  if (result.status == Status::kFlaky) note = " # flaky";
  if (result.status == Status::kXpass) note = " # xpass";
  return (has_details ? Diagnostics("    ", FailureDetails(result)) : "") +
         fmt::format("    {} {} {}{}\n", IsFailure(result.status) ? "not ok" : "ok", number,
                     Inert(ResultName(result)), note);
}

std::string SuiteLines(size_t number, std::span<const CaseResult> results) {
  const std::string name = Inert(OneLine(results.front().suite()));
  std::string text =
      fmt::format("    KTAP version 1\n    # Subtest: {}\n    1..{}\n", name, results.size());
  StatusTally tally;
  for (const CaseResult& result : results) {
    tally.Add(result.status);
    text += CaseLines(tally.total(), result);
  }
  return text + fmt::format("{} {} {}{}\n", tally.failures() != 0 ? "not ok" : "ok", number, name,
                            tally.Count(Status::kSkip) == tally.total() ? " # SKIP" : "");
}

}  // namespace

std::string ToKtap(const RunResults& run) {
  std::string body;
  size_t count = 0;
  for (auto first = run.results.begin(); first != run.results.end();) {
    const auto last = std::find_if(first, run.results.end(), [&](const CaseResult& result) {
      return result.suite() != first->suite();
    });
    body += SuiteLines(++count, {first, last});
    first = last;
  }
  // A reader of this file alone must not take a run without a verdict for a green one.
  if (const Verdict verdict = Verdict::Of(run); verdict.kind == Verdict::Kind::kNone) {
    body += Diagnostics("", verdict.reason) + fmt::format("not ok {} verdict # ERROR\n", ++count);
  }
  return fmt::format("KTAP version 1\n1..{}\n{}", count, body);
}

}  // namespace perfrig
