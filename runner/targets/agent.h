// The far end of --kernel and --ssh: runs a request, and streams its events to standard output.
#pragma once

#include "runner/targets/agent_request.h"

namespace perfrig {

// Stops, and cleans up, as soon as nobody reads its output any more.
void ServeRequest(const AgentRequest& request, const Result<Catalog>& catalog);

}  // namespace perfrig
