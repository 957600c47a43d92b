#include "runner/coverage/line_coverage.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runner/results/printable.h"

namespace perfrig {
namespace {

constexpr size_t kMostFileRows = 20;

// The length of the folder that holds all the files, with its last slash.
size_t CommonFolderLength(const LineCoverage& coverage) {
  const std::string& first = coverage.begin()->first;
  const std::string& last = coverage.rbegin()->first;
  const auto shared = std::mismatch(first.begin(), first.end(), last.begin(), last.end()).first;
  return std::string_view(first.begin(), shared).rfind('/') + 1;
}

}  // namespace

std::string Share::ToString() const {
  return fmt::format("{:5.1f}%  {}/{}", std::floor(percent() * 10) / 10, hit, total);
}

Share ShareOf(const LineCounts& lines) {
  const auto hit =
      std::count_if(lines.begin(), lines.end(), [](auto line) { return line.second != 0; });
  return {static_cast<size_t>(hit), lines.size()};
}

Share ShareOf(const LineCoverage& coverage) {
  Share share;
  for (const auto& [path, lines] : coverage) share += ShareOf(lines);
  return share;
}

std::string ToTracefile(const LineCoverage& coverage) {
  std::string text;
  for (const auto& [path, lines] : coverage) {
    text += fmt::format("TN:\nSF:{}\n", path);
    for (const auto& [line, count] : lines) text += fmt::format("DA:{},{}\n", line, count);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.size(), ShareOf(lines).hit);
  }
  return text;
}

std::string CoverageSummary(const LineCoverage& coverage) {
  std::map<std::string, Share> rows;
  const size_t root = coverage.empty() ? 0 : CommonFolderLength(coverage);
  for (const auto& [path, lines] : coverage) {
    const std::string name = path.substr(root);
    rows[coverage.size() <= kMostFileRows ? name : "./" + name.substr(0, name.rfind('/') + 1)] +=
        ShareOf(lines);
  }
  std::string text;
  for (const auto& [name, share] : rows)
    text += fmt::format("  {:<44} {}\n", OneLine(name), share.ToString());
  return text + fmt::format("  {:<44} {}\n", "all lines", ShareOf(coverage).ToString());
}

}  // namespace perfrig
