// Small pieces for building tables of options.
#pragma once

#include "runner/cli/command.h"

namespace perfrig {

// Adds `more` to the end of `options`.
void Append(std::vector<Option>& options, std::vector<Option> more);

// For an option whose absence means a default: an unset shell variable must not pass for that.
OptionHandler NotEmpty(std::string& into);

// Adds "NAME VALUE" for each value that is not empty.
void AddOptionWords(std::vector<std::string>& words, const std::string& name,
                    const std::vector<std::string>& values);

}  // namespace perfrig
