// The optional parts of a perf build. Each probe asks perf what it was built with and does not try
// the feature: one that is there and broken must fail its cases, not skip them.
#include <sys/utsname.h>

#include "harness/core/events/event_names.h"
#include "harness/core/kernel/linux_kernel.h"
#include "harness/core/record/opened_event.h"
#include "harness/subjects/tool/text_lines.h"
#include "harness/subjects/tool/tool_rig.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

// A feature that a release does not list is one that it always has.
Availability BuiltWith(ToolRig& rig, std::string_view feature, std::string_view package) {
  const auto output = rig.Run(rig.Command({"version", "--build-options"}));
  if (!output) return Availability::Broken(output.error().ToString());
  for (const std::string& line : NonBlankLines(output->out)) {
    if (CollapseBlanks(line).starts_with(fmt::format("{}: [ OFF ]", feature))) {
      return Availability::Absent(fmt::format("this perf was built without {}", feature),
                                  fmt::format("install {} and build perf again", package));
    }
  }
  return Availability::Present();
}

DEFINE_CAPABILITY(zstd, "perf.zstd", "perf reads compressed recordings", .on = kPerf) {
  return BuiltWith(rig, "zstd", "libzstd-dev");
}

DEFINE_CAPABILITY(perf_tracepoints, "perf.tracepoints", "perf decodes tracepoints", .on = kPerf) {
  return BuiltWith(rig, "libtraceevent", "libtraceevent-dev");
}

DEFINE_CAPABILITY(addr2line, "perf.addr2line", "perf finds source lines", .on = kPerf) {
  if (FindProgram("addr2line")) return Availability::Present();
  return Availability::Absent("there is no addr2line on PATH", "install binutils");
}

DEFINE_CAPABILITY(opens_events, "perf.opens_events", "perf may count a child", .on = kPerf) {
  LinuxKernel kernel;
  const Attr attr = {.type = EventType::kSoftware,
                     .config = Raw(SoftwareEvent::kDummy),
                     .exclude_kernel = 1,
                     .exclude_hv = 1};
  const auto event = OpenedEvent::Open(kernel, attr, {});
  if (event) return Availability::Present();
  return Availability::Absent(event.error().ToString(),
                              "`perfrig doctor` tells what is in the way");
}

DEFINE_CAPABILITY(x86_64, "perf.x86_64", "perf is built for x86-64", .on = kPerf) {
  utsname host = {};
  uname(&host);
  if (std::string_view(host.machine) == "x86_64") return Availability::Present();
  return Availability::Absent("perf decodes this only when built for x86-64", "run on x86-64");
}

DEFINE_CAPABILITY(unwind, "perf.unwind_x86_64", "perf unwinds x86-64 stacks", .on = kPerf,
                  .needs = {"perf.x86_64"}) {
  if (BuiltWith(rig, "libunwind", "libunwind-dev").present()) return Availability::Present();
  return BuiltWith(rig, "libdw-dwarf-unwind", "libdw-dev");
}

}  // namespace
}  // namespace perfrig
