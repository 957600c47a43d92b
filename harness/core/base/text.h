// Numbers and names as people type them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfrig {

// Decimal, or hex after "0x". Nothing for any other text, or for a number beyond 64 bits.
std::optional<uint64_t> ParseUnsigned(std::string_view text);

// The candidate that is the fewest edits from `word`, ignoring case; empty if there are none.
std::string NearestWord(std::string_view word, const std::vector<std::string>& candidates);

// "unknown KIND 'WORD'; did you mean 'NEAREST'?"
std::string UnknownWordMessage(std::string_view kind, std::string_view word,
                               const std::vector<std::string>& candidates);

// A shell wildcard pattern, in which * also matches a slash.
bool MatchesGlob(const std::string& glob, const std::string& text);

// An argument vector as one line that a POSIX shell reads back as the same words.
std::string ShellQuote(const std::vector<std::string>& words);

}  // namespace perfrig
