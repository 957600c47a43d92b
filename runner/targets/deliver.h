// Tells an observer of an event that an agent sent.
#pragma once

#include "runner/results/results_json.h"
#include "runner/schedule/plan.h"

namespace perfrig {

inline void Deliver(RunEvent event, RunObserver& observer) {
  if (event.environment) observer.OnEnvironment(*event.environment);
  if (!event.started.empty()) observer.OnStart(event.started);
  if (event.result) observer.OnResult(std::move(*event.result));
}

}  // namespace perfrig
