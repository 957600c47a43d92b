#include "harness/suite/scope.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <climits>

#include "harness/core/base/text.h"
#include "harness/suite/yaml/yaml_map.h"

namespace perfrig {
namespace {

constexpr Version kEnd = {INT_MAX};

bool InRange(const std::optional<VersionRange>& range, const std::string& text) {
  const auto version = Version::Parse(text);
  return !range || (version && range->Contains(*version));
}

bool MatchesIfSet(const std::optional<std::string>& glob, const std::string& text) {
  return !glob || MatchesGlob(*glob, text);
}

}  // namespace

Result<VersionRange::Span> VersionRange::ParseBound(std::string_view word) {
  const std::string_view sign = word.substr(0, word.find_first_not_of("<>="));
  std::string_view number = word.substr(sign.size());
  if (number.ends_with(".*") || number.ends_with(".x")) number.remove_suffix(2);
  const auto first = Version::Parse(number);
  const auto dots = std::count(number.begin(), number.end(), '.');
  if (first && dots <= 2 && number.find_first_not_of("0123456789.") == number.npos) {
    // The first version after all those that `number` stands for.
    Version next = *first;
    int& last_part = dots == 0 ? next.major : dots == 1 ? next.minor : next.patch;
    last_part += last_part < INT_MAX ? 1 : 0;
    if (sign.empty() || sign == "=" || sign == "==") return Span{*first, next};
    if (sign == ">=") return Span{*first, kEnd};
    if (sign == ">") return Span{next, kEnd};
    if (sign == "<") return Span{{}, *first};
    if (sign == "<=") return Span{{}, next};
  }
  return Fail("expected versions such as '6.1' or '>=6.1 <6.13', found '{}'", word);
}

Result<VersionRange> VersionRange::Parse(std::string_view text) {
  VersionRange range;
  const std::string tight =
      absl::StrReplaceAll(std::string(text), {{"= ", "="}, {"< ", "<"}, {"> ", ">"}});
  for (const std::string& choice : std::vector<std::string>(absl::StrSplit(tight, ','))) {
    const std::vector<std::string> words = absl::StrSplit(choice, ' ', absl::SkipEmpty());
    Span span = {{}, kEnd};
    for (const std::string& word : words) {
      const Span bound = PERFRIG_TRY(ParseBound(word));
      span = {std::max(span.from, bound.from), std::min(span.before, bound.before)};
    }
    if (words.empty() || span.from >= span.before) return Fail("no version is in '{}'", choice);
    // ">=6.1, <6.13" would be every version, and is surely meant as both bounds.
    if (span.from == Version() && !range.spans_.empty() && range.spans_.back().before == kEnd &&
        range.spans_.back().from < span.before) {
      return Fail("a comma means 'or': join the bounds of '{}' with a space", text);
    }
    range.spans_.push_back(span);
  }
  return range;
}

bool VersionRange::Contains(Version version) const {
  return std::any_of(spans_.begin(), spans_.end(), [&](const Span& span) {
    return span.from <= version && version < span.before;
  });
}

bool Scope::Contains(const Platform& platform) const {
  return InRange(kernel, platform.kernel) && InRange(perf, platform.perf_version) &&
         MatchesIfSet(architecture, platform.architecture) && MatchesIfSet(cpu, platform.cpu);
}

Result<void> ReadYaml(const YamlNode& node, VersionRange& into) {
  const auto range = VersionRange::Parse(absl::StrJoin(PERFRIG_TRY(node.Texts()), ","));
  if (!range) return node.Fail(range.error().message);
  into = *range;
  return {};
}

Result<void> ReadYaml(const YamlNode& node, Scope& into) {
  PERFRIG_TRY(
      ReadMap(node, {Optional("kernel", into.kernel), Optional("perf", into.perf),
                     Optional("architecture", into.architecture), Optional("cpu", into.cpu)}));
  // Debian's and the kernel's names, for those that uname gives.
  if (into.architecture == "amd64" || into.architecture == "x86-64") into.architecture = "x86_64";
  if (into.architecture == "arm64") into.architecture = "aarch64";
  return {};
}

}  // namespace perfrig
