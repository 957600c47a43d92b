#include "harness/suite/selection.h"

#include <zlib.h>

#include <algorithm>
#include <set>

#include "harness/core/base/text.h"

namespace perfrig {
namespace {

constexpr uint64_t kMostShards = 10'000;

bool MatchesAny(const std::vector<std::string>& patterns, const std::string& id) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string& pattern) { return MatchesPattern(pattern, id); });
}

// The part of an id that `pattern` is most like: the whole, "suite.case", or the suite.
std::string CutLike(const std::string& pattern, const std::string& id) {
  if (pattern.find('/') != std::string::npos) return id;
  return id.substr(0, id.find(pattern.find('.') != std::string::npos ? '/' : '.'));
}

Result<void> CheckTag(const std::string& tag, const Catalog& catalog) {
  std::set<std::string> tags;
  for (const Case& entry : catalog.cases()) {
    tags.insert(entry.traits.tags.begin(), entry.traits.tags.end());
  }
  if (tags.contains(tag)) return {};
  return Fail("{}", UnknownWordMessage("tag", tag, {tags.begin(), tags.end()}));
}

uint64_t Checksum(uint64_t so_far, const std::string& id) {
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(id.c_str()), id.size() + 1);
}

}  // namespace

Result<Shard> Shard::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  const auto index = ParseUnsigned(text.substr(0, slash));
  const auto count = ParseUnsigned(text.substr(slash + 1));
  if (slash == text.npos || !index || !count || *index < 1 || *index > *count ||
      *count > kMostShards) {
    return Fail("expected I/N with 1 <= I <= N <= {}, found '{}'", kMostShards, text);
  }
  return Shard{*index, *count};
}

bool MatchesPattern(const std::string& pattern, const std::string& id) {
  return MatchesGlob(pattern, id) || MatchesGlob(pattern, id.substr(0, id.find('/'))) ||
         MatchesGlob(pattern, id.substr(0, id.find('.')));
}

Result<void> CheckPattern(const std::string& pattern, const Catalog& catalog) {
  for (const Case& entry : catalog.cases()) {
    if (MatchesPattern(pattern, entry.id)) return {};
  }
  std::set<std::string> names;
  for (const Case& entry : catalog.cases()) {
    // A case's bare name is nearer than any suite's.
    if (entry.definition->name == pattern) {
      return Fail("{}", UnknownWordMessage("suite", pattern, {CutLike(".", entry.id)}));
    }
    names.insert(CutLike(pattern, entry.id));
  }
  return Fail("{}", UnknownWordMessage("suite or case", pattern, {names.begin(), names.end()}));
}

bool Selection::Covers(const std::string& id) const {
  const auto is_on = [&](Subject subject) {
    return on.Has(subject) && id.ends_with(fmt::format("/{}", SubjectName(subject)));
  };
  return (on.empty() || std::any_of(kEverySubject.begin(), kEverySubject.end(), is_on)) &&
         (patterns.empty() || MatchesAny(patterns, id)) && !MatchesAny(skips, id);
}

Result<std::vector<const Case*>> Selection::Apply(const Catalog& catalog) const {
  for (const std::string& pattern : patterns) PERFRIG_TRY(CheckPattern(pattern, catalog));
  for (const std::string& skip : skips)
    PERFRIG_TRY(InContext("--skip", CheckPattern(skip, catalog)));
  for (const std::string& tag : tags) PERFRIG_TRY(CheckTag(tag, catalog));
  std::vector<const Case*> selected;
  for (const Case& entry : catalog.cases()) {
    const auto has_tag = [&](const std::string& tag) { return entry.HasTag(tag); };
    if (Covers(entry.id) && (tags.empty() || std::any_of(tags.begin(), tags.end(), has_tag))) {
      selected.push_back(&entry);
    }
  }
  return selected;
}

// Hashing with bounded loads: a case goes to the shard that its id hashes to or, when that is
// full, to the next with room.
std::vector<const Case*> TakeShard(const std::vector<const Case*>& cases, Shard shard) {
  if (shard.count == 1) return cases;
  std::vector<std::pair<uint64_t, const Case*>> hashed;
  for (const Case* entry : cases) hashed.emplace_back(Checksum(0, entry->id), entry);
  std::stable_sort(hashed.begin(), hashed.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  const auto room = [&](uint64_t place) {
    return cases.size() / shard.count + (place < cases.size() % shard.count ? 1 : 0);
  };
  std::vector<size_t> sizes(shard.count);
  std::vector<const Case*> taken;
  for (const auto& [hash, entry] : hashed) {
    uint64_t place = hash % shard.count;
    while (sizes[place] == room(place)) place = (place + 1) % shard.count;
    ++sizes[place];
    if (place + 1 == shard.index) taken.push_back(entry);
  }
  std::sort(taken.begin(), taken.end(), [](const Case* a, const Case* b) { return a->id < b->id; });
  return taken;
}

uint64_t Fingerprint(const std::vector<const Case*>& cases) {
  uint64_t sum = 0;
  for (const Case* entry : cases) sum = Checksum(sum, entry->id);
  return sum;
}

}  // namespace perfrig
