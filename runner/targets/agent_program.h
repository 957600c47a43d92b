// The static perfrig that is sent to another machine.
#pragma once

#include <string>

#include "harness/core/base/mapped_file.h"

namespace perfrig {

// This program if it is static and of that architecture, as uname names it; or else
// PROGRAM-ARCHITECTURE from this program's folder.
Result<MappedFile> AgentProgram(const std::string& architecture);

}  // namespace perfrig
