// What a perfrig on another machine, the agent, is asked to run. Both ends are the same build, so
// this is no stored format.
#pragma once

#include "runner/schedule/plan.h"

namespace perfrig {

struct AgentRequest {
  // The plan's cases as it stands; the user's fixtures travel along.
  static AgentRequest For(const Plan& plan);
  static Result<AgentRequest> Parse(std::string_view line);

  std::string ToJsonLine() const;

  std::vector<std::string> ids;
  std::vector<FixtureFile> fixtures;
  PlanOptions options;
};

}  // namespace perfrig
