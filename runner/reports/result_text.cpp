#include "runner/reports/result_text.h"

#include <absl/strings/ascii.h>

#include "runner/results/printable.h"

namespace perfrig {
namespace {

constexpr size_t kShownOutputLines = 20;

std::string Place(const SourceLocation& location) {
  return OneLine(SourceLocation{location.file, location.line}.ToString());
}

std::string_view LastLines(std::string_view text, size_t count) {
  size_t start = text.find_last_not_of('\n');
  while (start != text.npos && start != 0 && count-- > 0) start = text.rfind('\n', start - 1);
  return start == text.npos || start == 0 ? text : text.substr(start + 1);
}

// `shown_place` is the place that the reader has just seen.
std::string Details(const CaseResult& result, std::string shown_place) {
  std::string text;
  if (result.failures.empty()) text += PrefixLines("", result.reason);
  for (const CaseFailure& failure : result.failures) {
    const std::string place = Place(failure.location);
    if (!place.empty() && place != shown_place) text += fmt::format("at {}\n", place);
    shown_place = place;
    text += PrefixLines("", failure.message);
  }
  if (!result.output.empty()) {
    text += "output\n" + PrefixLines("  ", LastLines(result.output, kShownOutputLines));
  }
  const auto add_hint = [&](std::string_view label, std::string_view hint) {
    text += Printable(fmt::format("{:<8} {}\n", label, hint));
  };
  if (result.failed_runs != 0) {
    add_hint("rate", fmt::format("failed {} of {} runs", result.failed_runs, result.runs));
  }
  if (!result.remedy.empty()) add_hint("remedy", result.remedy);
  for (const Hint& hint : result.hints) add_hint(hint.label, hint.text);
  return text;
}

}  // namespace

std::string ResultName(const CaseResult& result) {
  return OneLine(result.host.empty() ? result.id : result.id + " on " + result.host);
}

std::string FailureDetails(const CaseResult& result) { return Details(result, ""); }

std::string FailureBlock(const CaseResult& result) {
  const std::string place = result.failures.empty() ? "" : Place(result.failures[0].location);
  const std::string title = fmt::format(
      "{} {}", absl::AsciiStrToUpper(std::string(StatusName(result.status))), ResultName(result));
  return (place.empty() ? title : fmt::format("{:<56}  {}", title, place)) + '\n' +
         PrefixLines("  ", Details(result, place));
}

}  // namespace perfrig
