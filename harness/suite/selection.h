// Which of a catalog's cases a command is about.
#pragma once

#include "harness/suite/catalog.h"

namespace perfrig {

struct Shard {
  // "2/4".
  static Result<Shard> Parse(std::string_view text);

  uint64_t index = 1;  // From 1.
  uint64_t count = 1;
};

// A pattern is a glob over a whole id, over "suite.case", or over a suite's name.
bool MatchesPattern(const std::string& pattern, const std::string& id);

// A pattern that matches no case is an error that suggests the nearest name.
Result<void> CheckPattern(const std::string& pattern, const Catalog& catalog);

struct Selection {
  // A pattern or tag that no case of the catalog has is an error that suggests the nearest.
  // The shard is not applied: see TakeShard().
  Result<std::vector<const Case*>> Apply(const Catalog& catalog) const;

  // Whether the patterns, skips and subjects take this id, which need not be a catalog's.
  bool Covers(const std::string& id) const;

  std::vector<std::string> patterns;  // None: every case.
  std::vector<std::string> skips;
  std::vector<std::string> tags;  // A case needs any one of them.
  Subjects on;                    // None: every subject.
};

// The shards' sizes differ by at most one, and adding a case moves only a few others.
std::vector<const Case*> TakeShard(const std::vector<const Case*>& cases, Shard shard);

// The same on every host and in every build, for the same ids.
uint64_t Fingerprint(const std::vector<const Case*>& cases);

}  // namespace perfrig
