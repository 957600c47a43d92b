// Parses the program's arguments and runs the command that they name.
#pragma once

#include "runner/cli/command.h"

namespace perfrig {

std::string_view ProgramVersion();

// `arguments` leaves out the program's name.
ExitCode RunCommandLine(const Commands& commands, std::vector<std::string> arguments);

}  // namespace perfrig
