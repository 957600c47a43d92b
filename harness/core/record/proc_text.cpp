#include "harness/core/record/proc_text.h"

#include <charconv>

#include "harness/core/base/text_pieces.h"

namespace perfrig {

std::string_view FieldOf(std::string_view text, std::string_view name) {
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    const size_t colon = line.find(':');
    if (colon != std::string_view::npos && Trimmed(line.substr(0, colon)) == name) {
      return Trimmed(line.substr(colon + 1));
    }
  }
  return {};
}

std::optional<int64_t> ReadNumber(const SystemFiles& files, const std::string& path) {
  const std::string text = files.ReadFile(path).value_or("");
  int64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return {};
  return number;
}

std::optional<int64_t> KernelSetting(const SystemFiles& files, std::string_view name) {
  return ReadNumber(files, fmt::format("/proc/sys/kernel/{}", name));
}

}  // namespace perfrig
