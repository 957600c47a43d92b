// A tool's output, line by line.
#pragma once

#include <string>
#include <vector>

namespace perfrig {

// Without their trailing blanks.
std::vector<std::string> NonBlankLines(std::string_view text);

// The words of `line`, with one space between each two.
std::string CollapseBlanks(std::string_view line);

// In an expected line, this stands for any text.
inline constexpr std::string_view kAnyText = "<*>";

bool LineMatches(std::string_view expected, std::string_view actual);

}  // namespace perfrig
