#include "runner/commands/run_recorder.h"

#include <set>

#include "harness/core/base/text.h"

namespace perfrig {

RunRecorder::RunRecorder(const Plan& plan, const Baseline& baseline,
                         std::vector<std::string> rerun_options, int console)
    : plan_(plan),
      baseline_(baseline),
      rerun_options_(std::move(rerun_options)),
      console_(console, plan.cases.size()) {}

void RunRecorder::OnEnvironment(const Environment& environment) {
  run_.hosts = {environment};
  console_.ShowEnvironment(environment);
}

std::string RunRecorder::RerunCommand(const CaseResult& result) const {
  std::vector<std::string> words = {program_invocation_short_name, "run", result.id};
  words.insert(words.end(), rerun_options_.begin(), rerun_options_.end());
  const uint64_t seed = result.seed.value_or(plan_.options.settings.seed);
  if (seed != Settings().seed) words.insert(words.end(), {"--seed", std::to_string(seed)});
  const Case* entry = plan_.catalog.Find(result.id);
  if (entry != nullptr && entry->HasTag(kDisruptiveTag) && plan_.options.disruptive) {
    words.insert(words.end(), {"--tag", std::string(kDisruptiveTag)});
  }
  return ShellQuote(words);
}

void RunRecorder::OnResult(CaseResult result) {
  baseline_.Judge(run_.hosts.front().platform, result);
  if (IsFailure(result.status) || result.status == Status::kFlaky) {
    result.hints.insert(result.hints.begin(), {"rerun", RerunCommand(result)});
  }
  Add(std::move(result));
}

void RunRecorder::AddMissingCases(const Selection& selection) {
  for (CaseResult& result :
       baseline_.Missing(run_.hosts.front().platform, plan_.catalog, selection))
    Add(std::move(result));
}

void RunRecorder::Add(CaseResult result) {
  console_.ShowResult(result);
  run_.results.push_back(std::move(result));
}

void RunRecorder::AddUnfinishedCases() {
  std::set<std::string> finished;
  for (const CaseResult& result : run_.results) finished.insert(result.id);
  for (const Case* entry : plan_.cases) {
    if (!finished.contains(entry->id)) {
      run_.results.push_back({entry->id, Status::kSkip, "not run: the run ended early"});
    }
  }
}

RunResults RunRecorder::Finish(const Result<void>& outcome, Subjects demanded) {
  for (const CaseResult& result : run_.results) {
    const auto subject =
        result.missing == result.subject() ? ParseSubject(result.missing) : Subject{};
    if (result.status == Status::kSkip && subject && demanded.Has(*subject)) {
      run_.incomplete = fmt::format("{} was asked for, but {}", result.missing, result.reason);
    }
  }
  if (!outcome) {
    run_.incomplete = outcome.error().ToString();
    AddUnfinishedCases();
  }
  run_.Sort();
  run_.seconds = watch_.seconds();
  console_.ShowSummary(run_);
  return std::move(run_);
}

}  // namespace perfrig
