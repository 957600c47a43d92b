#include "harness/suite/known_defects.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "harness/suite/yaml/yaml_map.h"

namespace perfrig {
namespace {

// With runs of blanks as one, since reports pad their columns.
std::vector<std::string> Lines(const std::string& text) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n', absl::SkipWhitespace());
  for (std::string& line : lines) absl::RemoveExtraAsciiWhitespace(&line);
  return lines;
}

// Whether each of `wanted` is a whole line of `message`, in that order.
bool HasLines(const std::string& message, const std::string& wanted) {
  const std::vector<std::string> lines = Lines(message);
  auto next = lines.begin();
  for (const std::string& line : Lines(wanted)) {
    next = std::find(next, lines.end(), line);
    if (next == lines.end()) return false;
    ++next;
  }
  return true;
}

}  // namespace

Result<KnownDefects> KnownDefects::Load(const FixtureFiles& fixtures,
                                        const std::vector<std::string>& ids) {
  KnownDefects defects;
  for (const YamlNode& root : fixtures.Documents(FixtureKind::kKnown)) {
    std::vector<YamlNode> entries;
    PERFRIG_TRY(ReadMap(root, {Required("known", entries)}));
    for (const YamlNode& entry : entries) {
      PERFRIG_TRY(defects.Add(entry, ids, fixtures.IsShipped(root)));
    }
  }
  return defects;
}

Result<void> KnownDefects::Add(const YamlNode& entry, const std::vector<std::string>& ids,
                               bool shipped) {
  Defect defect;
  std::string id;
  PERFRIG_TRY(ReadMap(
      entry, {Required("case", id), Required("when", defect.when),
              Required("reason", defect.reason), Optional("link", defect.link),
              Optional("intermittent", defect.intermittent), Required("wrong", defect.wrong)}));
  // A shipped entry may be about a case that this program lacks: one from --recordings, or any, in
  // a user's own runner. A test holds the shipped ids.
  if (!shipped && !std::binary_search(ids.begin(), ids.end(), id)) {
    return entry.Find("case")->FailUnknown("case", ids);
  }
  const auto is_blank = [](const std::string& text) { return Lines(text).empty(); };
  if (defect.wrong.empty() || std::any_of(defect.wrong.begin(), defect.wrong.end(), is_blank)) {
    return entry.Find("wrong")->Fail("a known defect needs its exact wrong result");
  }
  by_id_.emplace(id, std::move(defect));
  return {};
}

bool KnownDefects::Defect::Explains(const CaseResult& result) const {
  std::vector<std::string> messages;
  for (const CaseFailure& failure : result.failures) messages.push_back(failure.message);
  return std::equal(messages.begin(), messages.end(), wrong.begin(), wrong.end(), HasLines);
}

void KnownDefects::Apply(const Platform& platform, CaseResult& result) const {
  for (auto [entry, end] = by_id_.equal_range(result.id); entry != end; ++entry) {
    const Defect& defect = entry->second;
    if (!defect.when.Contains(platform)) continue;
    if (result.status == Status::kPass && !defect.intermittent) {
      result.status = Status::kXpass;
      result.reason = "passes despite a known defect: " + defect.reason;
    } else if (IsFailure(result.status) && defect.Explains(result)) {
      result.status = Status::kXfail;
      result.reason = "known defect: " + defect.reason;
      if (!defect.link.empty()) result.hints.push_back({"link", defect.link});
    }
  }
}

}  // namespace perfrig
