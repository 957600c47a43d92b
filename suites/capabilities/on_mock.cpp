// Whether the subject, and a program for it to watch, run under the preload library.
#include "fakes/programs/mock_program.h"
#include "harness/subjects/tool/tool_rig.h"
#include "harness/suite/define.h"

namespace perfrig {

// It asks nothing of the subject's own stat, whose faults are for the cases to find.
DEFINE_CAPABILITY(on_mock, "tool.on_mock", "The tool can be run on the mock kernel",
                  .on = kCore | kPerf) {
  for (const Program& program : {rig.Command({"--version"}), Program{{"true"}}}) {
    const Result<ExitStatus> status = RunOnMock({}, program, {});
    if (!status)
      return Availability::Absent(status.error().message, "use a dynamically linked build");
  }
  return Availability::Present();
}

}  // namespace perfrig
