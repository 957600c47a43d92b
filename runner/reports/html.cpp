#include "runner/reports/html.h"

#include <absl/strings/str_replace.h>

#include "harness/core/base/embedded_file.h"
#include "runner/reports/summary_text.h"
#include "runner/results/results_json.h"

namespace perfrig {

// The page, its style and its script.
extern const std::span<const EmbeddedFile> kReportPage;

namespace {

std::string Escaped(const std::string& text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string Data(RunResults run) {
  for (CaseResult& result : run.results) result.exercised.clear();
  // Nothing else can end a script element, or start a comment in one.
  return absl::StrReplaceAll(ToJson(run), {{"<", "\\u003c"}});
}

}  // namespace

std::string ToHtml(const RunResults& run) {
  const Verdict verdict = Verdict::Of(run);
  const auto part = [](size_t index) { return std::string(kReportPage[index].text); };
  // All at once, so that no value is searched for another's mark.
  return absl::StrReplaceAll(
      part(0), {{"{{style}}", part(1)},
                {"{{script}}", part(2)},
                {"{{verdict}}", std::string(verdict.name())},
                {"{{tally}}", TallyOf(run.results).ToString()},
                {"{{why}}", Escaped(verdict.reason.empty() ? run.incomplete : verdict.reason)},
                {"{{summary}}", Escaped(SummaryText(run))},
                {"{{data}}", Data(run)}});
}

}  // namespace perfrig
