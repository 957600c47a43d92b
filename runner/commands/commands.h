// The perfrig program's commands, each in a file of its own.
#pragma once

#include "runner/cli/command.h"

namespace perfrig {

// In the order that the help lists them.
Commands AllCommands();

}  // namespace perfrig
