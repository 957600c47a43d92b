// How a tool is started, whichever case starts it.
#pragma once

#include "fakes/programs/fork_server.h"
#include "harness/suite/settings.h"

namespace perfrig {

// The C locale, no system configuration and no debuginfod, and little of our own environment.
std::vector<std::string> ToolEnvironment(const Settings& settings);

// Those that the run's perf can have: for plain commands, and for commands on the mock kernel.
std::vector<std::unique_ptr<ForkServer>> StartPerfServers(const Settings& settings);

}  // namespace perfrig
