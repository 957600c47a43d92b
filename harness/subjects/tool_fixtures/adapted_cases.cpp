#include "harness/subjects/tool_fixtures/adapted_cases.h"

#include <algorithm>

#include "harness/suite/selection.h"

namespace perfrig {
namespace {

std::optional<ExpectedSamples> Narrowed(const ToolExpectation& expectation,
                                        const Adapter& adapter) {
  const auto* samples = std::get_if<ExpectedSamples>(&expectation.output);
  if (!samples || expectation.versions) return std::nullopt;
  return adapter.Narrow(*samples);
}

Result<std::vector<SampleRow>> SamplesOf(const ToolCase& tool_case, const Adapter& adapter,
                                         ToolRig& rig) {
  PERFRIG_TRY(rig.Install(tool_case.machine, tool_case.form));
  return adapter.Samples(rig);
}

}  // namespace

bool CanAdapt(const ToolCase& tool_case, const Adapter& adapter) {
  const auto is_left = [&](const ToolExpectation& one) {
    return Narrowed(one, adapter).has_value();
  };
  return tool_case.definition.traits.on.HasAll(kCore | kPerf) && tool_case.rewrites.empty() &&
         tool_case.mock_runs.empty() && std::ranges::count(adapter.forms, tool_case.form.name) &&
         std::ranges::any_of(tool_case.expectations, is_left);
}

void RunAdapted(const ToolCase& tool_case, const Adapter& adapter, CaseContext& context) {
  const CaseDefinition& definition = tool_case.definition;
  for (const auto& [pattern, reason] : adapter.skips) {
    if (!MatchesPattern(pattern, definition.suite + '.' + definition.name)) continue;
    return context.Skip({reason, "take it out of 'skip' in " + adapter.location.file});
  }
  ToolRig rig(context);
  const auto rows = SamplesOf(tool_case, adapter, rig);
  if (!rows) return ReportMismatches({{definition.location, rows.error().ToString()}});
  for (const ToolExpectation& expectation : tool_case.expectations) {
    const auto expected = Narrowed(expectation, adapter);
    if (expected) ReportMismatches(Compare(*expected, *rows, expectation.location));
  }
}

CapabilityDefinition ToolCapability(const Adapter& adapter) {
  const auto probe = [commands = adapter.commands](CaseContext&) {
    for (const std::vector<std::string>& command : commands) {
      if (!FindProgram(command[0]))
        return Availability::Broken("there is no program " + command[0]);
    }
    return Availability::Present();
  };
  return {"tool", "The adapter's programs are installed", kTool, adapter.location, probe};
}

}  // namespace perfrig
