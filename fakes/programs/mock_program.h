// Runs any dynamically linked program on the mock kernel.
//
//   program --- libc calls ---> preload library --- socket ---> MockServer ---> MockKernel
//      |                                                                            |
//      +------------------- rings, in shared memory; a fake sysfs, on disk ---------+
#pragma once

#include "fakes/kernel/faults.h"
#include "fakes/kernel/hardware.h"
#include "fakes/programs/call_log.h"
#include "fakes/programs/injection.h"
#include "fakes/programs/workload.h"
#include "harness/core/base/subprocess.h"

namespace perfrig {

struct MockOptions {
  HardwareModel hardware;
  Faults faults;
  // The program is then unprivileged, under this perf_event_paranoid. By default it may do
  // anything.
  std::optional<int> paranoid;
  std::vector<Injection> injections;
  MockWorkload workload = StandardWorkload(100);

  // An absolute path for the fake sysfs and procfs, which replace all that it holds and are left
  // there to speed up the next run. By default, a temporary folder.
  std::string system_folder;
  std::function<void(const LoggedCall&)> log;
  // Gets each record that the kernel puts in a forward ring, in the order of that ring.
  std::vector<std::string>* delivered = nullptr;
  // A watched program waits to start until the first one sleeps. So a tool is waiting for its
  // workload before that ends, however busy the host is.
  bool awaits_tool = false;
  // Passes SIGINT, SIGTERM and SIGHUP on to the program instead of dying of them.
  bool forward_signals = false;
};

// Returns when the program has ended. One that cannot be intercepted is an error, with the reason.
Result<ExitStatus> RunOnMock(const MockOptions& options, Program program, StandardStreams streams);

}  // namespace perfrig
