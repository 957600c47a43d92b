// A tool's `stat` or `record`, run by a case on the mock kernel.
#pragma once

#include "fakes/programs/mock_program.h"
#include "harness/subjects/tool/tool_rig.h"

namespace perfrig {

// What every case here needs: the subject and `true` run under the preload library.
inline constexpr const char* kRunsOnMock = "tool.on_mock";

inline constexpr uint64_t kMillisecond = 1'000'000;

struct MockSession {
  // A failing exit status is an error. `command` is split at blanks, and "-- PROGRAM" is added.
  Result<void> Run(std::string_view command);
  // The same, whatever the exit status.
  Result<ExitStatus> Try(std::string_view command);
  Result<ExitStatus> Try(std::vector<std::string> words);

  ToolRig& rig;
  // By default the model is "intel", and the program works for four milliseconds.
  MockOptions options{.workload = StandardWorkload(4)};
  std::vector<std::string> program = {"true"};

  // Of the last run.
  std::string out;
  std::string err;
  std::vector<LoggedCall> calls;
  std::vector<std::string> delivered;
};

// A shipped model.
HardwareModel Hardware(ToolRig& rig, std::string_view name);
// Puts a file in a PMU's folder of sysfs, such as "events/energy.unit".
void AddPmuFile(HardwareModel& hardware, std::string_view pmu, std::string_view name,
                const std::string& text);

}  // namespace perfrig
