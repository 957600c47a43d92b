#include "runner/schedule/job.h"

#include "harness/suite/google_test_driver.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

// A failing loop must not flood the reports.
constexpr size_t kMostFailures = 50;
constexpr size_t kLongestMessage = 16 << 10;
constexpr size_t kLongestReason = 200;

std::string Shorten(std::string text, size_t limit) {
  if (text.size() <= limit) return text;
  // Not inside a UTF-8 sequence.
  while (limit > 0 && (text[limit] & 0xc0) == 0x80) --limit;
  return text.replace(limit, text.npos, "...");
}

}  // namespace

CaseResult RunJob(const Job& job, const std::string& folder,
                  const std::function<void(CaseFailure)>& on_failure) {
  Settings settings = *job.settings;
  settings.seed = job.seed;
  CaseContext context(job.subject, settings, folder, job.kept_folder);
  size_t failures = 0;
  RunAsGoogleTest(job.body, context, [&](CaseFailure failure) {
    if (failure.location.file.empty()) failure.location = job.location;
    failure.message = Printable(Shorten(std::move(failure.message), kLongestMessage));
    if (++failures <= kMostFailures) on_failure(std::move(failure));
  });
  if (failures > kMostFailures) {
    on_failure({job.location, fmt::format("and {} more failures", failures - kMostFailures)});
  }
  const CaseNotes& notes = context.notes();
  CaseResult result = {.id = job.id,
                       .hints = notes.hints,
                       .measurements = notes.measurements,
                       .exercised = notes.exercised};
  if (notes.skip) {
    result.status = Status::kSkip;
    result.reason = notes.skip->cause.empty() ? "no cause given" : OneLine(notes.skip->cause);
    result.remedy = OneLine(notes.skip->remedy);
  }
  return result;
}

void AddFailure(CaseResult& result, Status status, CaseFailure failure) {
  if (!IsFailure(result.status) || status != Status::kFail) {
    const std::string_view message = failure.message;
    result.status = status;
    // A crash's first line says it all; an assertion needs its next lines to make sense.
    const size_t end = status == Status::kFail ? message.npos : message.find('\n');
    result.reason = Shorten(OneLine(message.substr(0, end)), kLongestReason);
    result.remedy.clear();
  }
  result.failures.push_back(std::move(failure));
}

}  // namespace perfrig
