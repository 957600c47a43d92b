#include <algorithm>

#include "harness/core/base/subprocess.h"
#include "runner/commands/catalog_options.h"
#include "runner/commands/report_options.h"
#include "runner/commands/run_recorder.h"
#include "runner/schedule/interruption.h"
#include "runner/schedule/local_run.h"

namespace perfrig {
namespace {

class RunCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage = {"run",
                   "Run cases and give a verdict",
                   cases_.Options(),
                   {"perfrig run", "perfrig run --on perf --perf ./perf --junit results.xml",
                    "perfrig run 'maps.*' --skip '*/perf'"}};
    Append(usage.options, RunningOptions());
    Append(usage.options, reports_.Options());
    return usage;
  }

  Result<ExitCode> Run() override {
    const Catalog catalog = PERFRIG_TRY(cases_.Load());
    const std::vector<const Case*> selected = PERFRIG_TRY(cases_.selection.Apply(catalog));
    const Plan plan = {catalog, TakeShard(selected, cases_.shard.value_or(Shard())),
                       FinalOptions()};
    PERFRIG_TRY(Check(plan));

    CatchInterruptions();
    RunRecorder recorder(plan, RerunOptions(), reports_.console());
    RunResults run = recorder.Finish(RunHere(plan, recorder), cases_.selection.on);
    run.shard = cases_.shard;
    if (run.shard) run.selection = Fingerprint(selected);
    return reports_.Finish(run);
  }

 private:
  std::vector<Option> RunningOptions() {
    Settings& settings = cases_.settings;
    const auto set_perf = [&](const std::string& path) -> Result<void> {
      // An unset shell variable must not quietly mean the perf on PATH.
      if (path.empty()) return Fail("the path is empty");
      settings.perf = path;
      return {};
    };
    return {
        {"--perf", set_perf, "The perf to test (default: the one on PATH)", "PATH"},
        {"--require", &options_.required, "A case that lacks this fails, and does not skip",
         "CAPABILITY"},
        {"-j,--jobs", &options_.jobs, "Cases at a time (default: one for each CPU)", "N"},
        {"--timeout", &options_.timeout, "Seconds that a case may take (default: 30)", "S"},
        {"--retries", &options_.retries, "Run a failed case again; one that then passes is flaky",
         "N"},
        {"--repeat", &options_.repeat, "Run each case N times, each with the next seed", "N"},
        {"--seed", &settings.seed, "The seed of generated inputs (default: 1)", "N"},
        {"--hardware", &settings.hardware, "The mock kernel's hardware model", "NAME"},
        {"--fault", &settings.faults, "Seed this fault in the mock kernel", "NAME"},
        {"--out", &options_.out_folder, "Where failing cases' files go (default: perfrig-out)",
         "DIR"},
        {"--no-fork", &no_fork_, "Run one case in this process, for a debugger"},
    };
  }

  PlanOptions FinalOptions() const {
    PlanOptions options = options_;
    options.settings = cases_.settings;
    options.fork = !no_fork_;
    const auto& tags = cases_.selection.tags;
    options.disruptive = std::count(tags.begin(), tags.end(), kDisruptiveTag) != 0;
    return options;
  }

  static Result<void> Check(const Plan& plan) {
    const PlanOptions& options = plan.options;
    for (const std::string& name : options.required) {
      PERFRIG_TRY(InContext("--require", plan.catalog.CheckCapabilityName(name)));
    }
    if (options.repeat == 0) return Fail("--repeat: must be at least 1");
    if (options.timeout == 0) return Fail("--timeout: must be more than 0");
    if (const std::string& perf = options.settings.perf; !perf.empty() && !FindProgram(perf)) {
      return Fail("--perf: {} is not an executable file", perf);
    }
    if (!options.fork && (plan.cases.size() != 1 || options.repeat != 1 || options.retries != 0)) {
      return Fail("--no-fork runs one case on one subject once, but {} are selected",
                  plan.cases.size());
    }
    return {};
  }

  std::vector<std::string> RerunOptions() const {
    std::vector<std::string> words;
    const auto add = [&](const char* name, const std::vector<std::string>& values) {
      for (const std::string& value : values) {
        if (!value.empty()) words.insert(words.end(), {name, value});
      }
    };
    const Settings& settings = cases_.settings;
    add("--perf", {settings.perf});
    add("--fixtures", cases_.fixtures);
    add("--recordings", {settings.recordings});
    add("--hardware", {settings.hardware});
    add("--fault", settings.faults);
    add("--require", options_.required);
    return words;
  }

  CatalogOptions cases_;
  PlanOptions options_;
  ReportOptions reports_;
  bool no_fork_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeRunCommand() { return std::make_unique<RunCommand>(); }

}  // namespace perfrig
