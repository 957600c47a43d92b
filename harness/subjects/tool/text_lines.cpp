#include "harness/subjects/tool/text_lines.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

namespace perfrig {

std::vector<std::string> NonBlankLines(std::string_view text) {
  std::vector<std::string> lines = absl::StrSplit(std::string(text), '\n', absl::SkipWhitespace());
  for (std::string& line : lines) absl::StripTrailingAsciiWhitespace(&line);
  return lines;
}

std::string CollapseBlanks(std::string_view line) {
  std::string words(line);
  std::ranges::replace(words, '\t', ' ');
  absl::RemoveExtraAsciiWhitespace(&words);
  return words;
}

bool LineMatches(std::string_view expected, std::string_view actual) {
  size_t wildcard = expected.find(kAnyText);
  if (wildcard == std::string_view::npos) return expected == actual;
  if (!actual.starts_with(expected.substr(0, wildcard))) return false;
  // Each piece between two wildcards is best matched as early as it can be.
  for (; wildcard != std::string_view::npos; wildcard = expected.find(kAnyText)) {
    const size_t found = actual.find(expected.substr(0, wildcard));
    if (found == std::string_view::npos) return false;
    actual.remove_prefix(found + wildcard);
    expected.remove_prefix(wildcard + kAnyText.size());
  }
  return actual.ends_with(expected);
}

}  // namespace perfrig
