#include "runner/gate/baseline.h"

#include <algorithm>

#include "harness/core/base/files.h"
#include "harness/core/base/text.h"
#include "harness/suite/yaml/yaml_map.h"

namespace perfrig {
namespace {

// Finding the nearest name takes a pass over the catalog.
constexpr size_t kMostSuggestions = 20;

bool IsWholeId(const std::string& name) {
  return name.find_first_of("*?[") == name.npos && name.find('.') < name.rfind('/') &&
         name.find('/') != name.npos;
}

Result<void> ReadStatus(const YamlNode& node, Status& into) {
  const std::vector<std::string> names = {"pass",  "xfail",   "skip", "fail",
                                          "crash", "timeout", "error"};
  into = *ParseStatus(names[PERFRIG_TRY(node.OneOf("status", names))]);
  return {};
}

}  // namespace

Result<Baseline> Baseline::Read(const std::string& path) {
  return Parse(PERFRIG_TRY(ReadFile(path, kLongestYamlFile)), path);
}

Result<Baseline> Baseline::Parse(std::string_view text, const std::string& path) {
  const YamlNode root = PERFRIG_TRY(YamlNode::Parse(text, path));
  if (root.Find("schema") && root.Find("results")) {
    return root.Fail("these are results; `perfrig baseline` makes a baseline of them");
  }
  const auto check_format = [](const YamlNode& node) -> Result<void> {
    if (PERFRIG_TRY(node.Number()) == kBaselineFormat) return {};
    return node.Fail(fmt::format("this perfrig reads baseline format {}", kBaselineFormat));
  };
  std::vector<YamlNode> entries;
  PERFRIG_TRY(ReadMap(root, {Required("baseline", check_format), Required("expect", entries)}));
  Baseline baseline;
  for (const YamlNode& entry : entries) PERFRIG_TRY(baseline.Add(entry));
  return baseline;
}

Result<void> Baseline::Add(const YamlNode& node) {
  Entry entry;
  Expected& expected = entry.expectation;
  std::optional<YamlNode> cases;
  PERFRIG_TRY(ReadMap(
      node,
      {Required("status", [&](const YamlNode& word) { return ReadStatus(word, expected.status); }),
       Required("cases", cases), Optional("when", entry.when), Optional("reason", expected.reason),
       Optional("link", expected.link), Optional("intermittent", expected.intermittent)}));
  for (const YamlNode& name : cases->IsList() ? *cases->List() : std::vector{*cases}) {
    const std::string text = PERFRIG_TRY(name.Text());
    const Mention mention = {entries_.size(), name};
    if (IsWholeId(text)) {
      ids_.emplace(text, mention);
    } else {
      patterns_.emplace_back(text, mention);
    }
  }
  entries_.push_back(std::move(entry));
  return {};
}

Result<void> Baseline::CheckNames(const Catalog& catalog, const Selection& selection) const {
  for (const auto& [id, mention] : ids_) {
    const bool excuses = IsFailure(entries_[mention.entry].expectation.status);
    if (excuses && catalog.Find(id) == nullptr && selection.Covers(id)) {
      return mention.name.FailUnknown("case", catalog.Ids());
    }
  }
  for (const auto& [pattern, mention] : patterns_) {
    PERFRIG_TRY(InContext(mention.name.location().ToString(), CheckPattern(pattern, catalog)));
  }
  return {};
}

const Baseline::Mention* Baseline::FindMention(const std::string& id,
                                               const Platform& platform) const {
  const Mention* last = nullptr;
  const auto is_later = [&](const Mention& mention) {
    return (last == nullptr || mention.entry > last->entry) &&
           entries_[mention.entry].when.Contains(platform);
  };
  for (auto [named, end] = ids_.equal_range(id); named != end; ++named) {
    if (is_later(named->second)) last = &named->second;
  }
  for (const auto& [pattern, mention] : patterns_) {
    if (is_later(mention) && MatchesPattern(pattern, id)) last = &mention;
  }
  return last;
}

const Expected* Baseline::Find(const std::string& id, const Platform& platform) const {
  const Mention* mention = FindMention(id, platform);
  return mention != nullptr ? &entries_[mention->entry].expectation : nullptr;
}

void Baseline::Judge(const Platform& platform, CaseResult& result) const {
  const Mention* mention = FindMention(result.id, platform);
  if (mention == nullptr) return;
  const Expected& expected = entries_[mention->entry].expectation;
  const std::string known = expected.reason.empty() ? "" : ": " + expected.reason;
  const auto change_to = [&](Status status, std::string reason) {
    result.observed = std::exchange(result.status, status);
    result.reason = std::move(reason);
    if (!expected.link.empty()) result.hints.push_back({"link", expected.link});
  };
  const Change change = Classify(&expected, result.status);
  if (change == Change::kKnownFailure) change_to(Status::kXfail, "in the baseline" + known);
  if (change == Change::kFixed)
    change_to(Status::kXpass, "passes, but fails in the baseline" + known);
  if (change == Change::kNowSkipped) {
    change_to(Status::kFail, "used to pass, and now skips: " + result.reason);
    result.failures.push_back({mention->name.location(), result.reason});
  }
}

std::vector<CaseResult> Baseline::Missing(const Platform& platform, const Catalog& catalog,
                                          const Selection& selection) const {
  std::vector<CaseResult> missing;
  // Nothing tells which tags a case had that is gone.
  if (!selection.tags.empty()) return missing;
  for (const auto& [id, mention] : ids_) {
    if (catalog.Find(id) != nullptr || !selection.Covers(id) ||
        FindMention(id, platform) != &mention ||
        Classify(Find(id, platform), std::nullopt) != Change::kMissing) {
      continue;
    }
    std::string reason = "used to pass, and is now missing";
    if (missing.size() < kMostSuggestions) {
      reason += fmt::format("; did you mean '{}'?", NearestWord(id, catalog.Ids()));
    }
    missing.push_back({.id = id,
                       .status = Status::kFail,
                       .reason = reason,
                       .failures = {{mention.name.location(), reason}},
                       .observed = Status::kSkip});
  }
  return missing;
}

}  // namespace perfrig
