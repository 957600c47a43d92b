#include "runner/coverage/patch_coverage.h"

#include <absl/strings/str_split.h>

#include <cinttypes>
#include <cstdio>

#include "runner/results/printable.h"

namespace perfrig {
namespace {

// What is left of a hunk.
struct Hunk {
  uint64_t next_line = 0;
  uint64_t old_lines = 1;
  uint64_t new_lines = 1;
};

// "@@ -12,7 +12,9 @@", in which a count of one may be left out.
std::optional<Hunk> ParseHunkHeader(const std::string& line) {
  Hunk hunk;
  const size_t plus = line.find(" +");
  uint64_t old_start = 0;
  if (plus == line.npos ||
      std::sscanf(line.c_str(), "@@ -%" SCNu64 ",%" SCNu64, &old_start, &hunk.old_lines) < 1 ||
      std::sscanf(&line[plus], " +%" SCNu64 ",%" SCNu64, &hunk.next_line, &hunk.new_lines) < 1) {
    return std::nullopt;
  }
  return hunk;
}

// The measured file that a patch's path names, as it is or without its first part ("b/").
const LineCounts* FindFile(const std::string& path, const LineCoverage& coverage) {
  for (const std::string& tail : {'/' + path, '/' + path.substr(path.find('/') + 1)}) {
    // The shortest, so that util/a.c is not taken for arch/x86/util/a.c.
    const LineCoverage::value_type* best = nullptr;
    for (const auto& file : coverage) {
      if (file.first.ends_with(tail) && (!best || file.first.size() < best->first.size()))
        best = &file;
    }
    if (best != nullptr) return &best->second;
  }
  return nullptr;
}

}  // namespace

Result<ChangedLines> ParsePatch(std::string_view text, const std::string& path) {
  ChangedLines changed;
  std::set<uint64_t>* file = nullptr;
  Hunk hunk = {0, 0, 0};
  int number = 0;
  for (std::string line : std::vector<std::string>(absl::StrSplit(std::string(text), '\n'))) {
    ++number;
    if (line.ends_with('\r')) line.pop_back();
    if (line.starts_with('\\')) continue;  // "\ No newline at end of file"
    if (hunk.old_lines != 0 || hunk.new_lines != 0) {
      // Mail strips the blank that marks an empty line of context.
      const char kind = line.empty() ? ' ' : line[0];
      const bool is_old = kind == '-' || kind == ' ';
      const bool is_new = kind == '+' || kind == ' ';
      if ((!is_old && !is_new) || (is_old && hunk.old_lines-- == 0) ||
          (is_new && hunk.new_lines-- == 0)) {
        return Fail("{}:{}: the hunk does not have the lines that its header counts", path, number);
      }
      if (kind == '+') file->insert(hunk.next_line);
      if (is_new) ++hunk.next_line;
    } else if (line.starts_with("+++ ")) {
      const auto [entry, is_first] = changed.try_emplace(line.substr(4, line.find('\t') - 4));
      if (!is_first && entry->first != "/dev/null") {
        return Fail("{}:{}: {} is patched twice; give one diff, such as git diff BASE", path,
                    number, entry->first);
      }
      file = &entry->second;
    } else if (line.starts_with("@@ ")) {
      const std::optional<Hunk> header = ParseHunkHeader(line);
      if (!header || file == nullptr) return Fail("{}:{}: a malformed hunk header", path, number);
      hunk = *header;
    }
  }
  if (changed.empty()) return Fail("{}: not a unified diff", path);
  changed.erase("/dev/null");
  return changed;
}

PatchCoverage PatchCoverage::Of(const ChangedLines& changed, const LineCoverage& coverage) {
  PatchCoverage result;
  for (const auto& [path, numbers] : changed) {
    const std::string name = OneLine(path.starts_with("b/") ? path.substr(2) : path);
    const LineCounts* counts = FindFile(path, coverage);
    if (counts == nullptr) {
      result.text += fmt::format("  {:<44} not measured\n", name);
      continue;
    }
    LineCounts touched;
    std::string missed;
    for (const auto& [line, count] : *counts) {
      if (!numbers.contains(line)) continue;
      touched[line] = count;
      if (count == 0) missed += fmt::format("{} {}", missed.empty() ? "  never ran:" : ",", line);
    }
    result.text += fmt::format("  {:<44} {}{}\n", name, ShareOf(touched).ToString(), missed);
    result.share += ShareOf(touched);
  }
  result.text += fmt::format("  {:<44} {}\n", "all changed lines", result.share.ToString());
  return result;
}

}  // namespace perfrig
