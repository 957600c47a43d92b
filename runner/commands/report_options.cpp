#include "runner/commands/report_options.h"

#include <unistd.h>

#include "runner/reports/html.h"
#include "runner/reports/junit.h"
#include "runner/reports/ktap.h"
#include "runner/results/results_json.h"

namespace perfrig {

ExitCode ExitCodeFor(const Verdict& verdict) {
  constexpr std::array kCodes = {ExitCode::kOk, ExitCode::kFailed, ExitCode::kNoVerdict};
  return kCodes[Raw(verdict.kind)];
}

std::vector<Option> ReportOptions::Options() {
  const auto option = [this](const char* name, std::string_view format, Renderer* render) {
    return Option{name, [=, this](const std::string& path) { return Add(path, render); },
                  fmt::format("Write the results as {}; - is standard output", format), "FILE"};
  };
  return {option("--json", "JSON", ToJson), option("--junit", "JUnit XML", ToJunit),
          option("--ktap", "KTAP", ToKtap), option("--html", "one web page", ToHtml)};
}

Result<void> ReportOptions::Add(const std::string& path, Renderer* render) {
  OutputFile file = PERFRIG_TRY(OutputFile::Prepare(path));
  for (const Report& report : reports_) {
    if (report.file.IsSameAs(file)) return Fail("another report already goes to '{}'", path);
  }
  reports_.push_back({std::move(file), render});
  return {};
}

int ReportOptions::console() const {
  for (const Report& report : reports_) {
    if (report.file.is_standard_output()) return STDERR_FILENO;
  }
  return STDOUT_FILENO;
}

Result<ExitCode> ReportOptions::Finish(const RunResults& run) const {
  Result<ExitCode> outcome = ExitCodeFor(Verdict::Of(run));
  for (const Report& report : reports_) {
    const Result<void> written = report.file.Write(report.render(run));
    if (!written) outcome = Failure(written.error());
  }
  return outcome;
}

}  // namespace perfrig
