// The manual page and the shell completion, both made from the commands' own tables.
#pragma once

#include "runner/cli/command.h"

namespace perfrig {

// In roff, for man(1).
std::string ManualPage(const std::vector<Usage>& usages);

// For bash, and for zsh after bashcompinit.
std::string BashCompletion(const std::vector<Usage>& usages);

}  // namespace perfrig
