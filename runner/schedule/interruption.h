// Ctrl-C and its like, as a request to stop that a run's loops can see.
#pragma once

#include <poll.h>

#include <span>

namespace perfrig {

// From now on SIGINT, SIGTERM and SIGHUP only set a flag, and a closed pipe is an error from
// write(2). So a run always lives to write its reports.
void CatchInterruptions();

// Undoes that, in a forked child.
void ReleaseInterruptions();

bool Interrupted();

// poll(2), for at most a fraction of a second, so that the caller soon looks at its clocks and at
// Interrupted() again.
void PollBriefly(std::span<pollfd> fds);

}  // namespace perfrig
