#include "runner/gate/baseline_writer.h"

#include <absl/strings/str_replace.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <set>

#include "runner/gate/baseline.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

// The keys and values of a "when".
using When = std::map<std::string, std::string>;

std::string VersionText(const std::string& release, bool with_patch) {
  const auto version = Version::Parse(release);
  if (!version) return "";
  return with_patch ? version->ToString() : fmt::format("{}.{}", version->major, version->minor);
}

std::string Literal(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}});
}

// Names each platform by the parts that differ among them.
class Scopes {
 public:
  explicit Scopes(const std::vector<RunResults>& runs) {
    std::vector<Platform> platforms;
    for (const RunResults& run : runs) {
      for (const Environment& host : run.hosts) platforms.push_back(host.platform);
    }
    const auto count = [&](bool with_patch) {
      std::set<When> distinct;
      for (const Platform& platform : platforms) distinct.insert(Describe(platform, with_patch));
      return distinct.size();
    };
    // A scope should outlast a stable update, unless that is all that tells two runs apart.
    with_patch_ = count(true) > count(false);
    for (const Platform& platform : platforms) {
      for (const auto& [key, value] : Describe(platform, with_patch_)) values_[key].insert(value);
    }
  }

  When Of(const Platform& platform) const {
    When when = Describe(platform, with_patch_);
    std::erase_if(when, [&](const auto& part) {
      return part.second.empty() || values_.at(part.first).size() == 1;
    });
    return when;
  }

 private:
  static When Describe(const Platform& platform, bool with_patch) {
    return {{"kernel", VersionText(platform.kernel, with_patch)},
            {"perf", VersionText(platform.perf_version, with_patch)},
            {"architecture", Literal(platform.architecture)},
            {"cpu", Literal(platform.cpu)}};
  }

  bool with_patch_ = false;
  std::map<std::string, std::set<std::string>> values_;
};

int Gravity(Status status) {
  if (IsFailure(status)) return status == Status::kFail ? 3 : 4;
  return status == Status::kSkip ? 0 : status == Status::kPass ? 1 : 2;
}

// What to expect after two runs on one platform.
Expected Join(Expected a, Expected b) {
  if (Gravity(a.status) < Gravity(b.status)) std::swap(a, b);
  a.intermittent |= b.intermittent || IsFailure(a.status) != IsFailure(b.status) ||
                    (a.status != b.status && b.status == Status::kSkip);
  return a;
}

struct EntryKey {
  size_t narrowness = 0;  // Wide scopes come first, since the last entry that applies wins.
  When when;
  Expected expectation;

  auto operator<=>(const EntryKey&) const = default;
};

std::map<EntryKey, std::vector<std::string>> GroupCases(const std::vector<RunResults>& runs) {
  const Scopes scopes(runs);
  std::map<std::string, std::map<When, Expected>> cases;
  for (const RunResults& run : runs) {
    std::map<const Environment*, When> whens;
    for (const Environment& host : run.hosts) whens[&host] = scopes.Of(host.platform);
    for (const CaseResult& result : run.results) {
      const Expected expected = Expected::From(result);
      Expected& known =
          cases[result.id].emplace(whens.at(&run.EnvironmentOf(result)), expected).first->second;
      known = Join(known, expected);
    }
  }
  std::map<EntryKey, std::vector<std::string>> entries;
  for (const auto& [id, by_scope] : cases) {
    const Expected& first = by_scope.begin()->second;
    const bool same = std::all_of(by_scope.begin(), by_scope.end(), [&](const auto& other) {
      return other.second.status == first.status && other.second.intermittent == first.intermittent;
    });
    if (same) entries[{0, {}, first}].push_back(id);
    for (const auto& [when, expected] : by_scope) {
      if (!same) entries[{when.size(), when, expected}].push_back(id);
    }
  }
  return entries;
}

void Emit(YAML::Emitter& out, const EntryKey& key, const std::vector<std::string>& ids) {
  const Expected& expected = key.expectation;
  out << YAML::BeginMap << "status" << std::string(StatusName(expected.status));
  if (!key.when.empty()) {
    out << "when" << YAML::Flow << YAML::BeginMap;
    for (const auto& [name, value] : key.when) out << name << YAML::DoubleQuoted << value;
    out << YAML::EndMap;
  }
  if (expected.intermittent) out << "intermittent" << true;
  if (!expected.reason.empty()) out << "reason" << OneLine(expected.reason);
  out << "cases" << YAML::BeginSeq;
  for (const std::string& id : ids) out << id;
  out << YAML::EndSeq << YAML::EndMap;
}

}  // namespace

std::string BaselineText(const std::vector<RunResults>& runs) {
  YAML::Emitter out;
  out << YAML::Comment(
             "What `perfrig run --baseline` expects. The last entry that applies to a case wins.")
      << YAML::BeginMap << "baseline" << kBaselineFormat << "expect" << YAML::BeginSeq;
  for (const auto& [key, ids] : GroupCases(runs)) Emit(out, key, ids);
  out << YAML::EndSeq << YAML::EndMap << YAML::Newline;
  return out.c_str();
}

}  // namespace perfrig
