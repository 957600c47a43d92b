// How far a hardware counter may be off, and why. docs/hardware.md has the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/suite/yaml/fixture_files.h"

namespace perfrig {

enum class Limit : uint8_t {
  kInstructions,
  kBranches,
  kMemoryAccesses,
  kOverhead,
  kSystemCallInstructions,
  kSharedCounting,
  kScaling,
  kLeastGigahertz,
  kMostGigahertz,
  kSleepingGigahertz,
  kMispredictions,
  kLeastCacheMisses,
  kMostQuietMisses,
  kOverflows,
  kFrequency,
  kSkid,
  kStraySamples,
  kCachedSamples,
};

// What a tolerance can depend on.
struct CpuIdentity {
  std::string id;  // "GenuineIntel-6-55" or "0x41-0xd08".
  std::string pmu;
  bool guest = false;
};

struct Tolerance {
  bool AppliesTo(const CpuIdentity& cpu) const;

  Limit limit{};
  double value = 0;
  std::string reason;
  SourceLocation location;
  // Globs, of which one has to match. None: any.
  std::vector<std::string> cpus;
  std::vector<std::string> pmus;
  std::optional<bool> guest;
};

class Tolerances {
 public:
  // Each limit needs one entry that applies to every CPU.
  static Result<Tolerances> Load(const FixtureFiles& fixtures);

  // The last entry that applies, so errata follow defaults and a user's files follow ours.
  const Tolerance& Find(Limit limit, const CpuIdentity& cpu) const;

 private:
  std::vector<Tolerance> entries_;
};

// As fixtures spell it.
std::string_view LimitName(Limit limit);

}  // namespace perfrig
