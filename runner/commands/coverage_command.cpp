#include <filesystem>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "harness/core/base/subprocess.h"
#include "runner/commands/run_setup.h"
#include "runner/coverage/abi_coverage.h"
#include "runner/coverage/gcov.h"
#include "runner/coverage/patch_coverage.h"
#include "runner/gate/merge.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

class CoverageCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage = {
        "coverage",
        "Run cases, and report what they reached of the ABI and of the code under test",
        {{"--build", NotEmpty(build_), "The build folder of a perf or kernel made with gcov",
          "DIR"},
         {"--include", &gcov_.include, "Sources to count (default for a kernel: kernel/events)",
          "GLOB"},
         {"--exclude", &gcov_.exclude, "Sources to leave out", "GLOB"},
         {"--diff", NotEmpty(patch_), "Show whether the lines that this patch changed ran",
          "PATCH"},
         {"--fail-under", &least_percent_,
          "Exit 1 below this share: of the patch, the code or else the ABI", "PERCENT"},
         {"--gcov", NotEmpty(gcov_.program), "The gcov of the build's compiler", "PROGRAM"},
         {"--results", &results_, "Run nothing: take the ABI's coverage from these results",
          "RUN.json"},
         {"--existing-counts", &existing_counts_,
          "Run nothing: take the counts that are in the build folder"},
         {"-o,--output", NotEmpty(output_),
          "The folder for the reports (default: perfrig-out/coverage)", "DIR"}},
        {"perfrig coverage",
         "perfrig coverage --on perf --perf build/perf --build build --diff change.patch",
         "perfrig coverage --kernel arch/x86/boot/bzImage --build . --fail-under 60"}};
    Append(usage.options, setup_.Options());
    return usage;
  }

  Result<ExitCode> Run() override {
    PERFRIG_TRY(Prepare());
    const TempFolder counts = PERFRIG_TRY(TempFolder::Create());
    ExitCode code = ExitCode::kOk;
    if (!results_.empty()) {
      PERFRIG_TRY(ReportAbi(PERFRIG_TRY(MergeFiles(results_))));
    } else if (!existing_counts_) {
      if (!build_.empty()) setup_.CollectCountsIn(gcov_.prefix = counts.path());
      const RunResults run = PERFRIG_TRY(setup_.Run());
      code = PERFRIG_TRY(setup_.reports().Finish(run));
      if (code == ExitCode::kNoVerdict) return code;
      PERFRIG_TRY(ReportAbi(run));
    }
    if (!build_.empty()) PERFRIG_TRY(ReportCode());

    const bool enough = judged_.percent() >= least_percent_.value_or(0);
    if (!enough)
      summary_ += fmt::format("\nFAIL: coverage of {} is under {}%\n", OneLine(judged_.ToString()),
                              *least_percent_);
    PERFRIG_TRY(WriteOutput(output_ + "/summary.txt", summary_));
    PERFRIG_TRY(WriteAll(setup_.reports().console(),
                         fmt::format("{}\nReports are in {}\n", summary_, output_)));
    return enough ? code : ExitCode::kFailed;
  }

 private:
  // Finds what it can find wrong before any case runs.
  Result<void> Prepare() {
    if (least_percent_ > 100) return Fail("--fail-under: a percentage is at most 100");
    if (build_.empty() && (!patch_.empty() || existing_counts_ || !gcov_.include.empty())) {
      return Fail("--diff, --include and --existing-counts need --build");
    }
    if (!build_.empty() && !results_.empty() && !existing_counts_) {
      return Fail("results hold no counts of code: drop --results, or add --existing-counts");
    }
    if (!FindProgram("genhtml")) return Fail("genhtml is not on PATH; it is in the package lcov");
    if (!build_.empty()) gcov_.notes = PERFRIG_TRY(FindNotes(build_));
    if (!patch_.empty()) changed_ = PERFRIG_TRY(ParsePatch(PERFRIG_TRY(ReadFile(patch_)), patch_));
    if (setup_.is_vm() && gcov_.include.empty()) gcov_.include = {"kernel/events"};
    std::error_code reported_below;
    std::filesystem::create_directories(output_, reported_below);
    PERFRIG_TRY(OutputFile::Prepare(output_ + "/summary.txt"));
    return {};
  }

  // NAME.info, and the pages in NAME/.
  Result<void> WriteReports(const std::string& name, const LineCoverage& coverage) const {
    const std::string base = std::filesystem::absolute(output_) / name;
    PERFRIG_TRY(WriteOutput(base + ".info", ToTracefile(coverage)));
    const ProgramOutput genhtml = PERFRIG_TRY(
        RunProgram({{"genhtml", "--quiet", "--no-function-coverage", "--ignore-errors", "source",
                     "--title", "perfrig: " + name, "--output-directory", base, base + ".info"}}));
    if (!genhtml.status.ok()) return Fail("genhtml failed: {}", OneLine(genhtml.err));
    return {};
  }

  Result<void> ReportAbi(const RunResults& run) {
    const AbiCoverage abi(run);
    summary_ += "\nABI items exercised\n" + abi.Summary();
    judged_ = abi.share();
    PERFRIG_TRY(WriteOutput(output_ + "/abi.tsv", abi.Table()));
    const std::string listings = std::filesystem::absolute(output_) / "subjects";
    return WriteReports("abi", PERFRIG_TRY(abi.WriteListings(listings)));
  }

  Result<void> ReportCode() {
    const LineCoverage coverage = PERFRIG_TRY(InContext(build_, ReadGcov(gcov_)));
    summary_ += "\nLines run\n" + CoverageSummary(coverage);
    judged_ = ShareOf(coverage);
    if (!patch_.empty()) {
      const PatchCoverage patch = PatchCoverage::Of(changed_, coverage);
      summary_ += "\nChanged lines run\n" + patch.text;
      judged_ = patch.share;
    }
    return WriteReports("code", coverage);
  }

  RunSetup setup_;
  GcovRequest gcov_;
  std::string build_;
  std::string patch_;
  std::optional<double> least_percent_;
  Repeated results_;
  bool existing_counts_ = false;
  std::string output_ = "perfrig-out/coverage";

  ChangedLines changed_;
  std::string summary_;
  Share judged_;  // What --fail-under is about: the narrowest that was asked for.
};

}  // namespace

std::unique_ptr<Command> MakeCoverageCommand() { return std::make_unique<CoverageCommand>(); }

}  // namespace perfrig
