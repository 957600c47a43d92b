// A thread of the mock kernel.
#pragma once

#include <string>
#include <vector>

#include "fakes/kernel/work.h"

namespace perfrig {

// The parts of a siginfo_t that perf_event fills in.
struct DeliveredSignal {
  int number = 0;
  int code = 0;       // POLL_IN, POLL_HUP or TRAP_PERF.
  int fd = -1;        // With the POLL_ codes.
  Address address{};  // This and the rest: with TRAP_PERF.
  uint64_t data = 0;
  EventType type{};

  bool operator==(const DeliveredSignal&) const = default;
};

inline constexpr int kTrapPerf = 6;  // TRAP_PERF, which libc does not define.

struct MockTask {
  Pid pid{};
  Tid tid{};
  Pid parent{};
  std::string comm;
  Cpu cpu{};
  uint32_t user = 0;
  bool privileged = true;  // It has every capability.

  bool exited = false;
  bool migrated = false;  // Since it last ran.
  uint64_t cpu_time = 0;
  uint64_t switches = 0;
  CodePosition position;
  std::vector<DeliveredSignal> signals;  // For whoever plays the task to take.
};

}  // namespace perfrig
