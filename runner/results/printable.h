// A subject's text, made safe to show.
#pragma once

#include <string>
#include <string_view>

namespace perfrig {

// Writes control characters, other than newline and tab, and bytes that are not UTF-8 as \xNN.
// What is left cannot move a terminal's cursor, and XML can hold all of it.
std::string Printable(std::string_view text);

// Printable, with each run of white space as one space.
std::string OneLine(std::string_view text);

// Printable, with `prefix` before each line and a newline after it.
std::string PrefixLines(std::string_view prefix, std::string_view text);

}  // namespace perfrig
