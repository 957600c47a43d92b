#include "harness/subjects/pmu/tolerances.h"

#include <algorithm>
#include <cmath>

#include "harness/core/base/text.h"
#include "harness/suite/registry.h"
#include "harness/suite/yaml/yaml_map.h"

namespace perfrig {
namespace {

// In the order of Limit.
constexpr auto kLimitNames = std::to_array<std::string_view>(
    {"instructions", "branches", "memory_accesses", "overhead", "system_call_instructions",
     "shared_counting", "scaling", "least_gigahertz", "most_gigahertz", "sleeping_gigahertz",
     "mispredictions", "least_cache_misses", "most_quiet_misses", "overflows", "frequency", "skid",
     "stray_samples", "cached_samples"});
static_assert(kLimitNames.size() == Raw(Limit::kCachedSamples) + 1);

bool AnyMatches(const std::vector<std::string>& globs, const std::string& text) {
  return globs.empty() || std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
           return MatchesGlob(glob, text);
         });
}

Result<Tolerance> ReadTolerance(const YamlNode& node) {
  Tolerance entry{.location = node.location()};
  const auto read_limit = [&](const YamlNode& name) -> Result<void> {
    entry.limit = static_cast<Limit>(
        PERFRIG_TRY(name.OneOf("limit", {kLimitNames.begin(), kLimitNames.end()})));
    return {};
  };
  PERFRIG_TRY(ReadMap(node, {Required("limit", read_limit), Required("value", entry.value),
                             Required("reason", entry.reason), Optional("cpu", entry.cpus),
                             Optional("pmu", entry.pmus), Optional("guest", entry.guest)}));
  if (!std::isfinite(entry.value) || entry.value < 0) {
    return node.Find("value")->Fail("a limit is a number that is not negative");
  }
  if (entry.reason.empty()) return node.Find("reason")->Fail("say why the limit is what it is");
  return entry;
}

// A mistake in a tolerance stops the run before any case starts.
const bool kChecksFixtures = Registry::Global().AddSource(
    [](const FixtureFiles& fixtures, const Settings&, Registry&) -> Result<void> {
      PERFRIG_TRY(Tolerances::Load(fixtures));
      return {};
    });

}  // namespace

std::string_view LimitName(Limit limit) { return kLimitNames[Raw(limit)]; }

bool Tolerance::AppliesTo(const CpuIdentity& cpu) const {
  return AnyMatches(cpus, cpu.id) && AnyMatches(pmus, cpu.pmu) &&
         guest.value_or(cpu.guest) == cpu.guest;
}

Result<Tolerances> Tolerances::Load(const FixtureFiles& fixtures) {
  Tolerances all;
  for (const YamlNode& root : fixtures.Documents(FixtureKind::kTolerances)) {
    std::vector<YamlNode> nodes;
    PERFRIG_TRY(ReadMap(root, {Required("tolerances", nodes)}));
    for (const YamlNode& node : nodes) all.entries_.push_back(PERFRIG_TRY(ReadTolerance(node)));
  }
  for (const std::string_view name : kLimitNames) {
    const auto is_default = [&](const Tolerance& entry) {
      return LimitName(entry.limit) == name && entry.cpus.empty() && entry.pmus.empty() &&
             !entry.guest;
    };
    if (std::none_of(all.entries_.begin(), all.entries_.end(), is_default)) {
      return Fail("no tolerance sets '{}' for every CPU", name);
    }
  }
  return all;
}

const Tolerance& Tolerances::Find(Limit limit, const CpuIdentity& cpu) const {
  return *std::find_if(entries_.rbegin(), entries_.rend(), [&](const Tolerance& entry) {
    return entry.limit == limit && entry.AppliesTo(cpu);
  });
}

}  // namespace perfrig
