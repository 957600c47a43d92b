// What keeps cases from running on this host, found by the same probes that a run uses.
#pragma once

#include "runner/schedule/plan.h"

namespace perfrig {

// Everything that one cause takes away.
struct HostProblem {
  std::string name;     // Such as "seccomp", or else that of the capability at fault.
  bool broken = false;  // Its cases fail, where otherwise they skip.
  std::string cause;
  std::string remedy;
  std::vector<std::string> capabilities;
  uint64_t cases = 0;  // A case that has several problems counts for each.
};

struct Diagnosis {
  // Probes all that the plan's cases need.
  static Result<Diagnosis> Of(Plan plan);

  bool any_broken() const;

  std::string ToText() const;
  std::string ToJson() const;

  std::optional<Environment> environment;  // None if only the mock kernel was asked.
  uint64_t cases = 0;
  uint64_t runnable = 0;
  std::vector<std::string> present;   // Capabilities.
  std::vector<HostProblem> problems;  // The broken ones first, then those with the most cases.
};

}  // namespace perfrig
