#include "runner/results/printable.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace perfrig {
namespace {

// The length of the printable character that `text` starts with, or zero.
size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return absl::ascii_isprint(lead) || lead == '\n' || lead == '\t' ? 1 : 0;
  const size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7f >> length);
  for (const uint8_t next : text.substr(1, length - 1)) {
    if (std::countl_one(next) != 1) return 0;
    code = code << 6 | (next & 0x3f);
  }
  // Below these a sequence is too long for its value, or one of the C1 controls.
  constexpr std::array<uint32_t, 5> kLeast = {0, 0, 0xa0, 0x800, 0x10000};
  const bool excluded = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff ||
                        code == 0x2028 || code == 0x2029 || code > 0x10ffff;
  return code >= kLeast[length] && !excluded ? length : 0;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = PrintableLength(text);
    if (length == 0) shown += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    shown += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

std::string OneLine(std::string_view text) {
  std::string line = Printable(text);
  std::replace_if(line.begin(), line.end(), absl::ascii_isspace, ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return line;
}

std::string PrefixLines(std::string_view prefix, std::string_view text) {
  const std::string shown = Printable(text.substr(0, text.find_last_not_of('\n') + 1));
  if (shown.empty()) return "";
  std::string lines;
  for (const auto line : absl::StrSplit(shown, '\n')) {
    lines.append(prefix).append(line.data(), line.size()) += '\n';
  }
  return lines;
}

}  // namespace perfrig
