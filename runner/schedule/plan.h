// What to run and how, and who is told about it.
#pragma once

#include "harness/suite/catalog.h"
#include "runner/results/environment.h"

namespace perfrig {

inline constexpr double kDefaultTimeoutSeconds = 30;

// A probe that took an earlier boot of the kernel down, and is not to be run again.
struct FatalProbe {
  std::string id;
  std::string message;
};

// Looks at the machine after each run of a case or probe, and may add failures to its result.
using Inspection = std::function<void(CaseResult&)>;

struct PlanOptions {
  // The time limit of a case or probe that asks for `wanted` seconds, or for none.
  double TimeoutFor(double wanted) const {
    return timeout.value_or(std::max(wanted, kDefaultTimeoutSeconds) * slowness);
  }

  Settings settings;  // Its perf is as the user named it: empty for the one on PATH.
  uint64_t jobs = 0;  // Zero: as many as suit the machine.
  std::optional<double> timeout;
  double slowness = 1;  // Stretches the default time limits on an emulated machine.
  uint64_t retries = 0;
  uint64_t repeat = 1;
  std::vector<std::string> required;  // Capabilities whose absence is a failure.
  bool disruptive = false;            // Whether such cases may run on the real kernel.
  std::vector<FatalProbe> fatal_probes;
  Inspection inspect;
  bool fork = true;
  std::string out_folder = "perfrig-out";  // Where failing cases' files are kept. Empty: nowhere.
};

struct Plan {
  const Catalog& catalog;
  std::vector<const Case*> cases;
  PlanOptions options;
};

class RunObserver {
 public:
  virtual ~RunObserver() = default;

  // Before any result.
  virtual void OnEnvironment(const Environment& environment) = 0;
  // Each time that a case starts. Also for a probe, with an id that is no case's.
  virtual void OnStart(const std::string& id) = 0;
  // Once for each case.
  virtual void OnResult(CaseResult result) = 0;
  // A few times a second.
  virtual void OnIdle() {}
};

}  // namespace perfrig
