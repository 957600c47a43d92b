#include "runner/commands/run_setup.h"

#include <algorithm>

#include "runner/commands/run_recorder.h"
#include "runner/schedule/forkable_heap.h"
#include "runner/schedule/interruption.h"

namespace perfrig {
namespace {

Result<void> Check(const Plan& plan) {
  const PlanOptions& options = plan.options;
  for (const std::string& name : options.required) {
    PERFRIG_TRY(InContext("--require", plan.catalog.CheckCapabilityName(name)));
  }
  if (options.repeat == 0) return Fail("--repeat: must be at least 1");
  if (options.timeout == 0) return Fail("--timeout: must be more than 0");
  if (!options.fork && (plan.cases.size() != 1 || options.repeat != 1 || options.retries != 0)) {
    return Fail("--no-fork runs one case on one subject once, but {} are selected",
                plan.cases.size());
  }
  return {};
}

}  // namespace

std::vector<Option> RunSetup::Options() {
  std::vector<Option> options = cases_.Options();
  Append(options, RunningOptions());
  Append(options, target_.Options());
  Append(options, reports_.Options());
  return options;
}

std::vector<Option> RunSetup::RunningOptions() {
  Settings& settings = cases_.settings;
  return {
      {"--perf", NotEmpty(settings.perf), "The perf to test (default: the one on PATH)", "PATH"},
      {"--require", &options_.required, "A case that lacks this fails, and does not skip",
       "CAPABILITY"},
      {"--baseline", NotEmpty(baseline_), "Judge against the known results in this file", "FILE"},
      {"-j,--jobs", &options_.jobs, "Cases at a time (default: the CPUs, plus two)", "N"},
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

Result<RunResults> RunSetup::Run() {
  Selection& selection = cases_.selection;
  // No other subject depends on the kernel that it runs on.
  if (target_.is_vm() && selection.on.empty()) selection.on = kKernel;
  KeepAllocationsOnHeap();
  const Catalog catalog = PERFRIG_TRY(cases_.Load());
  const std::vector<const Case*> selected = PERFRIG_TRY(selection.Apply(catalog));
  const Shard shard = cases_.shard.value_or(Shard());
  const Plan plan = {catalog, TakeShard(selected, shard), FinalOptions()};
  const Baseline baseline = baseline_.empty() ? Baseline() : PERFRIG_TRY(Baseline::Read(baseline_));
  PERFRIG_TRY(baseline.CheckNames(catalog, selection));
  PERFRIG_TRY(Check(plan));
  PERFRIG_TRY(target_.Prepare(plan));

  CatchInterruptions();
  RunRecorder recorder(plan, baseline, RerunOptions(), reports_.console());
  const Result<void> outcome = target_.Run(plan, recorder);
  // A case that is gone belongs to no shard, so the first one reports it.
  if (outcome && shard.index == 1) recorder.AddMissingCases(selection);
  RunResults run = recorder.Finish(outcome, selection.on);
  run.shard = cases_.shard;
  if (run.shard) run.selection = Fingerprint(selected);
  return run;
}

PlanOptions RunSetup::FinalOptions() const {
  PlanOptions options = options_;
  options.settings = cases_.settings;
  options.fork = !no_fork_;
  const auto& tags = cases_.selection.tags;
  options.disruptive = std::count(tags.begin(), tags.end(), kDisruptiveTag) != 0;
  return options;
}

std::vector<std::string> RunSetup::RerunOptions() const {
  std::vector<std::string> words = target_.Words();
  const Settings& settings = cases_.settings;
  AddOptionWords(words, "--perf", {settings.perf});
  AddOptionWords(words, "--fixtures", cases_.fixtures);
  AddOptionWords(words, "--adapter", {settings.adapter});
  AddOptionWords(words, "--recordings", {settings.recordings});
  AddOptionWords(words, "--hardware", {settings.hardware});
  AddOptionWords(words, "--fault", settings.faults);
  AddOptionWords(words, "--require", options_.required);
  return words;
}

}  // namespace perfrig
