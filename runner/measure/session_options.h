// The options that `stat` and `record` share: which events, and of what.
#pragma once

#include "harness/core/events/event_spec.h"
#include "harness/core/kernel/kernel.h"
#include "harness/core/record/session_target.h"
#include "runner/cli/command.h"

namespace perfrig {

// The kernel that both commands observe through.
Kernel& SessionKernel();

struct SessionOptions {
  // `own` stands between the shared options and the program.
  std::vector<Option> Options(std::vector<Option> own);

  // Refuses options that contradict each other, and a program that cannot be found.
  Result<void> Check() const;

  // Empty without -e.
  Result<std::vector<GroupSpec>> Events(const SystemFiles& files) const;

  bool attaches() const { return !pids.empty() || !tids.empty(); }
  bool cpu_wide() const { return !attaches() && (all_cpus || cpus || program.argv.empty()); }

  // `started` is the program, held before its exec. With any other target it only sets the time.
  Result<SessionTarget> Resolve(const SystemFiles& files, Pid started) const;

  // As `stat` heads its counts: "'ls -l'", "'system wide'", "process id '7'".
  std::string Title() const;

  Repeated events;
  std::string pids;
  std::string tids;
  bool all_cpus = false;
  std::optional<CpuList> cpus;
  bool no_inherit = false;
  ProgramWords program;
};

}  // namespace perfrig
