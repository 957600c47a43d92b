// What each case is expected to do, from a YAML file that people review and edit.
#pragma once

#include <map>

#include "harness/suite/selection.h"
#include "runner/gate/expected.h"

namespace perfrig {

inline constexpr uint64_t kBaselineFormat = 1;

class Baseline {
 public:
  static Result<Baseline> Read(const std::string& path);
  static Result<Baseline> Parse(std::string_view text, const std::string& path);

  // A name that excuses a failure but is no case's is a typo, or stale. One that demands a pass is
  // no error: that case is missing.
  Result<void> CheckNames(const Catalog& catalog, const Selection& selection) const;

  // The last entry that names the case and applies to the platform, or null.
  const Expected* Find(const std::string& id, const Platform& platform) const;

  // Turns a known failure into xfail, its pass into xpass, and a new skip into a failure.
  void Judge(const Platform& platform, CaseResult& result) const;

  // A failure for each case that should pass and that `selection` would take, but is gone.
  std::vector<CaseResult> Missing(const Platform& platform, const Catalog& catalog,
                                  const Selection& selection) const;

 private:
  struct Entry {
    Expected expectation;
    Scope when;
  };

  struct Mention {
    size_t entry = 0;
    YamlNode name;
  };

  Result<void> Add(const YamlNode& node);
  const Mention* FindMention(const std::string& id, const Platform& platform) const;

  std::vector<Entry> entries_;
  std::multimap<std::string, Mention> ids_;
  std::vector<std::pair<std::string, Mention>> patterns_;
};

}  // namespace perfrig
