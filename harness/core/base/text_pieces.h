// Views of the parts of a text.

#pragma once

#include <algorithm>
#include <string_view>

namespace perfrig {

// Without the white space at either end.
constexpr std::string_view Trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// Returns what stands before the first `separator`, or else all. Drops that and the separator.
constexpr std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

constexpr std::string_view TakeLine(std::string_view& text) { return TakeUntil(text, '\n'); }

}  // namespace perfrig
