// The YAML cases as another reader can take them: the subject `tool`.
#pragma once

#include "harness/subjects/tool/adapter.h"
#include "harness/subjects/tool_fixtures/tool_case.h"

namespace perfrig {

// Whether the case holds of any reader, and expects samples in a field that this one gives.
bool CanAdapt(const ToolCase& tool_case, const Adapter& adapter);

void RunAdapted(const ToolCase& tool_case, const Adapter& adapter, CaseContext& context);

// What all cases on `tool` need: the adapter's programs.
CapabilityDefinition ToolCapability(const Adapter& adapter);

}  // namespace perfrig
