#include "suites/capabilities/process_features.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "harness/core/base/file_descriptor.h"

namespace perfrig {
namespace {

DEFINE_CAPABILITY(page_map, "proc.pagemap", "procfs shows physical addresses", .on = kKernel) {
  if (access("/proc/self/pagemap", R_OK) == 0 && PhysicalPage(rig.self(), kWatchedPage) != 0) {
    return Availability::Present();
  }
  return Availability::Absent("/proc/self/pagemap gives no page frames",
                              "run as root, on a kernel with CONFIG_PROC_PAGE_MONITOR");
}

Availability ProbeUnshare(KernelRig& rig, int kind, const char* option) {
  const Errno answer{static_cast<int>(rig.Spawn().Execute(Unshare, kind))};
  if (answer == kAccepted) return Availability::Present();
  return Availability::Absent(fmt::format("unshare is refused ({})", answer.ToString()),
                              fmt::format("run as root, on a kernel with {}", option));
}

DEFINE_CAPABILITY(mount_namespaces, "namespaces.mount", "Mount namespaces can be made",
                  .on = kKernel) {
  return ProbeUnshare(rig, CLONE_NEWNS, "CONFIG_NAMESPACES");
}

DEFINE_CAPABILITY(pid_namespaces, "namespaces.pid", "Pid namespaces can be made", .on = kKernel) {
  return ProbeUnshare(rig, CLONE_NEWPID, "CONFIG_PID_NS");
}

DEFINE_CAPABILITY(fine_timers, "clock.fine_timers", "Timers can fire between ticks",
                  .on = kKernel) {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  if (resolution.tv_nsec <= 1000) return Availability::Present();
  return Availability::Absent("timers fire only at ticks", "use CONFIG_HIGH_RES_TIMERS");
}

}  // namespace

uint64_t PhysicalPage(const Task& task, Address address) {
  const FileDescriptor map =
      Require("open a page map",
              FileDescriptor::Open(fmt::format("/proc/{}/pagemap", task.pid()), O_RDONLY));
  uint64_t entry = 0;
  const auto at = static_cast<off_t>(Raw(address) / PageSize() * sizeof entry);
  if (pread(map.get(), &entry, sizeof entry, at) != sizeof entry) return 0;
  return (entry & ((uint64_t{1} << 55) - 1)) * PageSize();
}

uint64_t Unshare(uint64_t kinds) { return unshare(static_cast<int>(kinds)) == 0 ? 0 : errno; }

}  // namespace perfrig
