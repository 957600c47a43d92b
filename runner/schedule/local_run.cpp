#include "runner/schedule/local_run.h"

#include <algorithm>

#include "harness/subjects/tool/tool_start.h"
#include "harness/suite/google_test_driver.h"
#include "runner/schedule/attempts.h"
#include "runner/schedule/capability_probes.h"
#include "runner/schedule/case_files.h"
#include "runner/schedule/interruption.h"

namespace perfrig {
namespace {

// Each job holds four descriptors, and the usual limit is 1024.
constexpr uint64_t kMostJobs = 200;
// Cases spend some of their time waiting for the kernel or for a child.
constexpr uint64_t kSpareJobs = 2;
// Marks a case that does little else. Unless the user sets the number of jobs, it runs as an extra.
constexpr std::string_view kSleepsTag = "sleeps";

// Fewer cases on perf do not repay starting its fork servers.
constexpr int kFewestServedCases = 4;

// A subject that hangs on everything would otherwise cost a whole time limit for every case.
constexpr int kMostTimeoutsInARow = 6;

class LocalRun {
 public:
  LocalRun(const Plan& plan, RunObserver& observer)
      : plan_(plan), options_(plan.options), observer_(observer) {}

  Result<void> Run() {
    environment_.seed = options_.settings.seed;
    options_.jobs =
        std::min(options_.jobs != 0 ? options_.jobs : environment_.cpus + kSpareJobs, kMostJobs);
    PrepareGoogleTest();
    PERFRIG_TRY(ChooseTempFolder());
    CapabilityProbes probes(plan_.catalog, options_);
    const Result<void> probed = probes.Probe(plan_.cases, observer_);
    environment_.platform.perf_version = probes.perf_version();
    observer_.OnEnvironment(environment_);
    PERFRIG_TRY(probed);

    const auto servers = StartServers();
    JobPool pool(options_.jobs);
    for (const Case* entry : plan_.cases) {
      if (std::optional<CaseResult> result = Obstructed(*entry, probes.LacksOf(*entry))) {
        observer_.OnResult(std::move(*result));
      } else if (options_.fork) {
        Enqueue(pool, *entry, std::make_shared<Attempts>(options_));
      } else {
        PERFRIG_TRY(RunWithoutFork(*entry));
      }
    }
    return pool.Run([&] { observer_.OnIdle(); });
  }

 private:
  std::vector<std::unique_ptr<ForkServer>> StartServers() const {
    const auto on_perf = [](const Case* entry) { return entry->subject == kPerf; };
    if (!options_.fork || std::ranges::count_if(plan_.cases, on_perf) < kFewestServedCases)
      return {};
    return StartPerfServers(options_.settings);
  }

  bool IsRequired(const Lack& lack) const {
    const auto& required = options_.required;
    return std::find_first_of(lack.capabilities.begin(), lack.capabilities.end(), required.begin(),
                              required.end()) != lack.capabilities.end();
  }

  // The result of a case that cannot run here.
  std::optional<CaseResult> Obstructed(const Case& entry, const std::vector<Lack>& lacks) const {
    CaseResult result = {.id = entry.id, .status = Status::kSkip};
    if (entry.subject == kKernel && entry.HasTag(kDisruptiveTag) && !options_.disruptive) {
      result.reason = "could hang or crash a buggy kernel";
      result.remedy = "run it in a VM with --kernel, or on a spare machine with --tag disruptive";
      return result;
    }
    if (lacks.empty()) return std::nullopt;
    for (const Lack& lack : lacks) {
      const Obstacle& obstacle = lack.availability.obstacle;
      const bool broken = lack.availability.state == Availability::State::kBroken;
      if (!broken && !IsRequired(lack)) continue;
      result.missing = lack.capabilities.front();
      AddFailure(result, Status::kFail,
                 {entry.definition->location,
                  fmt::format("{} is {}: {}", lack.capabilities.back(),
                              broken ? "broken" : "required", obstacle.cause)});
      result.remedy = obstacle.remedy;
      plan_.catalog.known_defects().Apply(environment_.platform, result);
      return result;
    }
    result.missing = lacks.front().capabilities.front();
    result.reason = lacks.front().availability.obstacle.cause;
    result.remedy = lacks.front().availability.obstacle.remedy;
    return result;
  }

  Job JobFor(const Case& entry, uint64_t seed) const {
    return {.id = entry.id,
            .subject = entry.subject,
            .location = entry.definition->location,
            // By reference: a body from a fixture holds that fixture's whole scenario.
            .body = std::cref(entry.definition->body),
            .settings = &options_.settings,
            .seed = seed,
            .claims = entry.subject == kMock ? Resources() : entry.traits.claims,
            .sleeps = plan_.options.jobs == 0 && entry.HasTag(kSleepsTag),
            .timeout = options_.TimeoutFor(entry.traits.timeout),
            .kept_folder = options_.out_folder.empty() ? "" : options_.out_folder + '/' + entry.id};
  }

  // Settles one run's status, and keeps its files if it failed and `keep` is set.
  void Judge(const Case& entry, const std::string& files, bool keep, CaseResult& result) {
    if (options_.inspect) options_.inspect(result);
    plan_.catalog.known_defects().Apply(environment_.platform, result);
    int& timeouts = timeouts_in_a_row_[entry.subject];
    timeouts = result.status == Status::kTimeout ? timeouts + 1 : 0;
    if (!IsFailure(result.status)) {
      std::erase_if(result.hints, [](const Hint& hint) { return hint.label != "link"; });
    } else if (options_.out_folder.empty()) {
      std::erase_if(result.hints, [](const Hint& hint) { return hint.label == "inspect"; });
    } else if (keep) {
      if (auto note = KeepFiles(files, JobFor(entry, 0).kept_folder)) result.hints.push_back(*note);
    }
  }

  bool Begin(const Case& entry, const Attempts& attempts) {
    if (timeouts_in_a_row_[entry.subject] < kMostTimeoutsInARow || attempts.any_failed()) {
      observer_.OnStart(entry.id);
      return true;
    }
    CaseResult result = {.id = entry.id};
    AddFailure(
        result, Status::kError,
        {entry.definition->location, fmt::format("not run: {} cases in a row timed out on {}",
                                                 kMostTimeoutsInARow, SubjectName(entry.subject))});
    observer_.OnResult(std::move(result));
    return false;
  }

  void Enqueue(JobPool& pool, const Case& entry, const std::shared_ptr<Attempts>& attempts) {
    const auto on_result = [=, this, &pool, &entry](CaseResult run, const std::string& files) {
      Judge(entry, files, !attempts->any_failed(), run);
      if (std::optional<CaseResult> result = attempts->Add(std::move(run))) {
        observer_.OnResult(std::move(*result));
      } else {
        Enqueue(pool, entry, attempts);
      }
    };
    pool.Add({JobFor(entry, attempts->next_seed()),
              [=, this, &entry] { return Begin(entry, *attempts); }, on_result});
  }

  Result<void> RunWithoutFork(const Case& entry) {
    const TempFolder folder = PERFRIG_TRY(TempFolder::Create());
    observer_.OnStart(entry.id);
    const Stopwatch watch;
    std::vector<CaseFailure> failures;
    ReleaseInterruptions();
    CaseResult result =
        RunJob(JobFor(entry, options_.settings.seed), folder / "files",
               [&](CaseFailure failure) { failures.push_back(std::move(failure)); });
    CatchInterruptions();
    RemoveFilesOutside(folder / "files");
    for (CaseFailure& failure : failures) AddFailure(result, Status::kFail, std::move(failure));
    result.seconds = watch.seconds();
    Judge(entry, folder / "files", true, result);
    observer_.OnResult(std::move(result));
    return {};
  }

  const Plan& plan_;
  PlanOptions options_;
  RunObserver& observer_;
  Environment environment_ = Environment::OfThisMachine();
  std::map<Subject, int> timeouts_in_a_row_;
};

}  // namespace

Result<void> RunHere(const Plan& plan, RunObserver& observer) {
  return LocalRun(plan, observer).Run();
}

}  // namespace perfrig
