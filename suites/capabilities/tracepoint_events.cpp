#include "suites/capabilities/tracepoint_events.h"

#include <sched.h>
#include <sys/mount.h>

#include "harness/core/events/tracepoints.h"
#include "suites/capabilities/kernel_probing.h"

namespace perfrig {
namespace {

Result<std::string> ReachTracefs(KernelRig& rig) {
  Result<std::string> root = FindTracefs(rig.kernel());
  const bool mounted_now = !root && root.error().error_number == ENOENT &&
                           unshare(CLONE_NEWNS) == 0 &&
                           mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                           mount("tracefs", "/sys/kernel/tracing", "tracefs", 0, nullptr) == 0;
  return mounted_now ? FindTracefs(rig.kernel()) : root;
}

DEFINE_CAPABILITY(tracepoints, "tracepoints", "Tracepoints are listed and counted", .on = kKernel,
                  .needs = {"privileged"}) {
  if (const auto id = ReadEventFile(rig, kRenameTracepoint, "id"); !id) {
    return Availability::Absent(
               id.error().message,
               "mount tracefs, or run as root on a kernel with CONFIG_EVENT_TRACING")
        .As("tracefs");
  }
  return ProbeByCounting(rig, "task:task_rename", Renames(rig), Rename);
}

DEFINE_CAPABILITY(syscalls, "tracepoints.syscalls", "Each system call has its tracepoints",
                  .on = kKernel, .needs = {"tracepoints"}) {
  if (!ReadEventFile(rig, kSystemCallTracepoint, "id")) {
    return Availability::Absent("the kernel has no tracepoints for single system calls",
                                "build it with CONFIG_FTRACE_SYSCALLS");
  }
  return ProbeByCounting(rig, "sys_enter_getpgid", TracepointAttr(rig, kSystemCallTracepoint),
                         &Task::SystemCall);
}

}  // namespace

Result<std::string> ReadEventFile(KernelRig& rig, std::string_view name, std::string_view file) {
  return rig.kernel().ReadFile(
      fmt::format("{}/events/{}/{}", PERFRIG_TRY(ReachTracefs(rig)), name, file));
}

Attr TracepointAttr(KernelRig& rig, std::string_view name) {
  return {.type = EventType::kTracepoint,
          .config = std::stoull(Require("find a tracepoint", ReadEventFile(rig, name, "id")))};
}

Attr Renames(KernelRig& rig) { return TracepointAttr(rig, kRenameTracepoint); }
void Rename(Task& task, uint64_t times) { task.Rename("worker", times); }

}  // namespace perfrig
