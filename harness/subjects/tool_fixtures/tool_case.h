// Cases for core and perf that are declared in YAML.
#pragma once

#include "harness/subjects/measuring/mock_run.h"
#include "harness/suite/registry.h"
#include "harness/suite/yaml/fixture_files.h"

namespace perfrig {

struct ToolCase {
  // The machine in its form, and the other recordings beside it.
  Result<void> WriteTo(const std::string& folder) const;
  // Every way in which the rig's subject departs from the expectations for its version.
  std::vector<Mismatch> Mismatches(ToolRig& rig) const;

  CaseDefinition definition;  // Without a body.
  FakeMachine machine;
  RecordingForm form;
  std::map<std::string, FakeMachine> other_recordings;  // By file name, for `diff`.
  std::vector<MockRun> mock_runs;  // They come first, and may replace the recording.
  std::vector<std::vector<std::string>> rewrites;  // Commands for ToolRig::Rewrite().
  std::vector<ToolExpectation> expectations;
};

// `outline` may lack the case's records. `read_whole` gives all of it, now or later.
using ToolCaseReader = std::function<Result<ToolCase>()>;
using ToolCaseVisitor = std::function<Result<void>(
    const SuiteDefinition& suite, const ToolCase& outline, const ToolCaseReader& read_whole)>;

// Every mistake in the user's files is found here, not when a case runs. An embedded case's
// records are left until it is read whole, since they would take most of each start-up.
Result<void> VisitToolCases(const FixtureFiles& files, const ToolCaseVisitor& visit);
Result<std::vector<ToolCase>> LoadToolCases(const FixtureFiles& files);

// A CaseSource. A document adds its cases to any suite of its name that is there already.
Result<void> RegisterToolCases(const FixtureFiles& files, const Settings& settings,
                               Registry& registry);

}  // namespace perfrig
