// The run's seed gives one history, which is stored in each form. A failure is shrunk and saved.
#include <chrono>

#include "harness/core/base/files.h"
#include "harness/subjects/tool_fixtures/tool_case.h"
#include "harness/suite/define.h"
#include "suites/tooling/scenario.h"

namespace perfrig {
namespace {

DEFINE_SUITE(generated, "Random histories, against a naive model", .on = kCore | kPerf);

constexpr std::string_view kSavedName = "shrunk.yaml";
constexpr std::chrono::seconds kShrinkingTime{8};

// Goes through the very text that is saved, so that the saved fixture is known to fail alike.
// A scenario without a sample is no fixture, and so an error.
Result<std::vector<Mismatch>> Try(ToolRig& rig, const Scenario& scenario, std::string_view form) {
  const std::string path = fmt::format("{}/{}", rig.context().kept_folder(), kSavedName);
  const FixtureFiles files = PERFRIG_TRY(FixtureFiles::Of({{path, scenario.ToYaml(form)}}));
  return PERFRIG_TRY(LoadToolCases(files))[0].Mismatches(rig);
}

// Drops ever smaller runs of steps, for as long as the rest still fails.
Scenario Shrink(ToolRig& rig, Scenario failing, std::string_view form) {
  const auto deadline = std::chrono::steady_clock::now() + kShrinkingTime;
  for (size_t run = failing.steps.size() / 2; run > 0; run /= 2) {
    for (size_t end = failing.steps.size(); end >= run; end -= run) {
      if (std::chrono::steady_clock::now() > deadline) return failing;
      Scenario smaller = failing;
      smaller.steps.erase(smaller.steps.begin() + end - run, smaller.steps.begin() + end);
      const bool unchanged = smaller.ToYaml(form) == failing.ToYaml(form);
      if (unchanged || !Try(rig, smaller, form).value_or(std::vector<Mismatch>()).empty()) {
        failing = std::move(smaller);
      }
    }
  }
  return failing;
}

void ExpectAgreement(ToolRig& rig, std::string_view form) {
  const Scenario scenario = Scenario::FromSeed(rig.context().settings().seed);
  const std::vector<Mismatch> first = ASSERT_OK(Try(rig, scenario, form));
  if (first.empty()) return;
  const Scenario shrunk = Shrink(rig, scenario, form);
  const std::vector<Mismatch> last = ASSERT_OK(Try(rig, shrunk, form));
  // A tool that is wrong only at times may be right this time.
  ReportMismatches(last.empty() ? first : last);
  ASSERT_OK(WriteFile(rig.Path(kSavedName), (last.empty() ? scenario : shrunk).ToYaml(form)));
  rig.context().AddHint("fixture", fmt::format("{}/{}", rig.context().kept_folder(), kSavedName));
}

DEFINE_CASE(generated, history) { ExpectAgreement(rig, "file"); }
DEFINE_CASE(generated, history_as_pipe) { ExpectAgreement(rig, "pipe"); }
DEFINE_CASE(generated, history_as_directory) { ExpectAgreement(rig, "directory"); }
DEFINE_CASE(generated, history_as_swapped) { ExpectAgreement(rig, "swapped"); }
DEFINE_CASE(generated, history_as_zstd, .needs = {"perf.zstd"}) { ExpectAgreement(rig, "zstd"); }

}  // namespace
}  // namespace perfrig
