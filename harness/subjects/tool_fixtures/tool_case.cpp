#include "harness/subjects/tool_fixtures/tool_case.h"

#include <algorithm>

#include "harness/subjects/tool_fixtures/adapted_cases.h"
#include "harness/subjects/tool_fixtures/adapter_yaml.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

Result<void> WriteOtherRecordings(const ToolCase& tool_case, const std::string& folder) {
  for (const auto& [name, machine] : tool_case.other_recordings) {
    PERFRIG_TRY(WriteRecording(machine, folder + "/" + name));
  }
  return {};
}

Result<void> AddMismatches(const ToolCase& tool_case, ToolRig& rig, std::vector<Mismatch>& all) {
  const auto add = [&](const std::vector<Mismatch>& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  PERFRIG_TRY(rig.Install(tool_case.machine, tool_case.form));
  PERFRIG_TRY(WriteOtherRecordings(tool_case, rig.Path()));
  for (const MockRun& run : tool_case.mock_runs) {
    if (run.AppliesTo(rig.version())) add(run.Mismatches(rig));
  }
  for (const auto& command : tool_case.rewrites) PERFRIG_TRY(rig.Rewrite(command));
  for (const ToolExpectation& expectation : tool_case.expectations) {
    if (expectation.AppliesTo(rig.version())) add(rig.Mismatches(expectation));
  }
  return {};
}

void RunCase(const ToolCase& tool_case, CaseContext& context) {
  ToolRig rig(context);
  const auto applies = [&](const auto& one) { return one.AppliesTo(rig.version()); };
  const auto checks = [&](const MockRun& one) { return applies(one) && one.ChecksAnything(); };
  if (std::ranges::any_of(tool_case.expectations, applies) ||
      std::ranges::any_of(tool_case.mock_runs, checks)) {
    ReportMismatches(tool_case.Mismatches(rig));
  } else {
    context.Skip({fmt::format("it expects nothing of perf {}", rig.version().ToString()),
                  "give --perf a release that one of the case's 'version' ranges holds"});
  }
}

}  // namespace

Result<void> ToolCase::WriteTo(const std::string& folder) const {
  PERFRIG_TRY(WriteMachine(machine, folder, form));
  return WriteOtherRecordings(*this, folder);
}

std::vector<Mismatch> ToolCase::Mismatches(ToolRig& rig) const {
  std::vector<Mismatch> mismatches;
  if (const Result<void> ran = AddMismatches(*this, rig, mismatches); !ran) {
    mismatches.push_back({definition.location, ran.error().ToString()});
  }
  return mismatches;
}

Result<void> RegisterToolCases(const FixtureFiles& files, const Settings& settings,
                               Registry& registry) {
  const auto adapter = std::make_shared<const std::optional<Adapter>>(
      PERFRIG_TRY(LoadAdapter(files, settings.adapter)));
  if (*adapter) registry.Add(ToolCapability(**adapter));
  std::set<std::string> suites;
  for (const SuiteDefinition& suite : registry.suites()) suites.insert(suite.name);
  // The runner forks for each case, which costs in proportion to its heap. So it keeps no machine.
  return VisitToolCases(files, [&](const SuiteDefinition& suite, const ToolCase& outline,
                                   const ToolCaseReader& read_whole) {
    if (suites.insert(suite.name).second) registry.Add(suite);
    CaseDefinition definition = outline.definition;
    if (*adapter && CanAdapt(outline, **adapter)) definition.traits.on |= kTool;
    definition.body = [read_whole, adapter](CaseContext& context) {
      const ToolCase whole = ASSERT_OK(read_whole());
      context.subject() == kTool ? RunAdapted(whole, **adapter, context) : RunCase(whole, context);
    };
    registry.Add(std::move(definition));
    return Result<void>();
  });
}

}  // namespace perfrig
