// What a session observes.
#pragma once

#include <vector>

#include "harness/core/base/system_files.h"
#include "harness/core/events/cpu_list.h"

namespace perfrig {

struct SessionTarget {
  bool cpu_wide() const { return threads.empty(); }

  std::vector<Tid> threads;     // None: every task.
  CpuList cpus;                 // None: every CPU.
  bool starts_at_exec = false;  // The one thread is about to exec, and nothing before that counts.
};

// The threads that a process has now.
Result<std::vector<Tid>> ThreadsOf(const SystemFiles& files, Pid pid);

// Those of every process that can be seen.
std::vector<Tid> AllThreads(const SystemFiles& files);

// Whether the thread exists and has not exited.
bool IsAlive(const SystemFiles& files, Tid tid);

}  // namespace perfrig
