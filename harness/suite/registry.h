// Every suite, case and capability, whether it was declared in C++ or in YAML.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/core/base/source_location.h"
#include "harness/suite/case_context.h"

namespace perfrig {

// Something that cases take turns on.
enum class Resource : uint8_t {
  kExclusive = 1 << 0,     // The whole machine: no other case runs meanwhile.
  kCounters = 1 << 1,      // The hardware counters.
  kLockedMemory = 1 << 2,  // The user's allowance for ring buffers.
};
template <>
inline constexpr bool kIsFlagBit<Resource> = true;
using Resources = Flags<Resource>;

// Marks a case that could hang or crash a buggy kernel.
inline constexpr std::string_view kDisruptiveTag = "disruptive";

// A case has its suite's needs, tags and claims as well as its own. Its other traits replace the
// suite's, where it sets them.
struct Traits {
  Subjects on;
  std::vector<std::string> needs;  // Capabilities.
  std::vector<std::string> tags;
  Resources claims;    // Real ones only: they do not hold on the mock kernel.
  double timeout = 0;  // Seconds, for a case that needs more than the run's default.
};

struct SuiteDefinition {
  std::string name;
  std::string description;
  Traits traits;
  SourceLocation location;
};

struct CaseDefinition {
  std::string suite;
  std::string name;
  std::string description;  // Optional: the name states the behaviour.
  Traits traits;
  SourceLocation location;
  // Runs inside a GoogleTest test, in a process of its own.
  std::function<void(CaseContext&)> body;
};

// What probing for a capability found.
struct Availability {
  enum class State : uint8_t {
    kPresent,
    kAbsent,  // Legitimately: cases that need it are skipped.
    kBroken,  // It should work here and does not: cases that need it fail.
  };

  static Availability Present() { return {}; }
  static Availability Absent(std::string cause, std::string remedy) {
    return {State::kAbsent, {std::move(cause), std::move(remedy)}};
  }
  static Availability Broken(std::string cause) { return {State::kBroken, {std::move(cause)}}; }

  // The same, as a kind of problem that `doctor` knows by name, such as "seccomp".
  Availability As(std::string_view kind) const { return {state, obstacle, std::string(kind)}; }

  bool present() const { return state == State::kPresent; }

  State state = State::kPresent;
  Obstacle obstacle;
  std::string problem;
};

// A capability is probed once per run and subject, in a process of its own, by using it. It is
// present on any subject outside `on`. One that is named after a subject is needed by all of that
// subject's cases.
struct CapabilityDefinition {
  std::string name;
  std::string description;
  Subjects on;
  SourceLocation location;
  std::function<Availability(CaseContext&)> probe;
  // Probed first. If one is not present, this capability shares its cause and is not probed.
  std::vector<std::string> needs;
  Resources claims;
};

class Registry;
class FixtureFiles;

// Adds cases that depend on the run: those in fixtures, or one for each file in a folder.
using CaseSource = std::function<Result<void>(const FixtureFiles&, const Settings&, Registry&)>;

// Only collects. A Catalog checks the definitions against each other.
class Registry {
 public:
  // What the DEFINE_ macros fill in before main().
  static Registry& Global();

  // Each returns true, so that it can initialize a variable.
  bool Add(SuiteDefinition suite);
  bool Add(CaseDefinition definition);
  bool Add(CapabilityDefinition capability);
  bool AddSource(CaseSource source);

  const std::vector<SuiteDefinition>& suites() const { return suites_; }
  const std::vector<CaseDefinition>& cases() const { return cases_; }
  const std::vector<CapabilityDefinition>& capabilities() const { return capabilities_; }
  const std::vector<CaseSource>& sources() const { return sources_; }

 private:
  std::vector<SuiteDefinition> suites_;
  std::vector<CaseDefinition> cases_;
  std::vector<CapabilityDefinition> capabilities_;
  std::vector<CaseSource> sources_;
};

}  // namespace perfrig
