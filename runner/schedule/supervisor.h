// The process between the runner and a case.
//
//   runner -- supervisor -- case (leads a process group) -- whatever the case starts
//
// It keeps the time limit. As a subreaper it inherits all that the case leaves behind, even outside
// the group, so that each stray is pinned on its own case and killed. It also does that when the
// runner itself is killed.
#pragma once

#include <functional>

#include "harness/core/base/ids.h"

namespace perfrig {

struct Ending {
  enum class Cause : uint8_t { kEnded, kTimedOut, kCancelled, kNotStarted };

  Cause cause = Cause::kEnded;
  int status = 0;  // From wait(2), or the errno of kNotStarted.
  int strays = 0;  // Processes that outlived a case which ended by itself.
};

// Call first, in a new child of `runner`. False if the runner is gone already.
bool BecomeSupervisor(Pid runner);

// Runs `body` in a child, and returns when nothing of that is left. SIGTERM cancels it.
Ending Supervise(double timeout_seconds, const std::function<void()>& body);

// Leaves a forked process without running the runner's exit handlers.
[[noreturn]] void ExitForkedProcess();

}  // namespace perfrig
