#include "suites/capabilities/cgroup.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/core/base/files.h"
#include "suites/capabilities/kernel_probing.h"

namespace perfrig {
namespace {

std::string FolderOf(const std::string& path) { return "/sys/fs/cgroup" + path; }

// In cgroup v2, perf_event reaches new cgroups only once some other controller has been enabled.
// A kernel that has no other needs a v1 hierarchy.
Result<void> ActivateController() {
  const std::string others = ReadFile(FolderOf("/cgroup.controllers")).value_or("");
  // The last one, which is not cpuset: that would undo a task's affinity when it moves.
  const std::string last = others.substr(others.rfind(' ') + 1);
  if (last.size() > 1 && last != "cpuset\n") {
    return WriteFile(FolderOf("/cgroup.subtree_control"), '+' + last);
  }
  if (mount("cgroup", FolderOf("").c_str(), "cgroup", 0, "perf_event") == 0 || errno == EBUSY)
    return {};
  return FailErrno("cannot mount the perf_event cgroup");
}

DEFINE_CAPABILITY(cgroups, "cgroups", "Events can be limited to a cgroup", .on = kKernel,
                  .needs = {"kernel.disposable"}) {
  const Result<std::string> controllers = rig.kernel().ReadFile("/proc/cgroups");
  const bool listed = controllers && controllers->find("perf_event") != std::string::npos;
  const bool mounted = rig.kernel().ReadFile(FolderOf("/cgroup.procs")).has_value();
  // Newer kernels list no controller that lacks a v1 interface.
  if (!mounted || (!listed && rig.TryOpen(Sampling(Dummy(), 1, SampleField::kCgroup)) == EINVAL)) {
    return Availability::Absent("the kernel has no perf_event cgroup",
                                "build it with CONFIG_CGROUP_PERF");
  }
  if (const Result<void> ready = ActivateController(); !ready) {
    return Availability::Absent(ready.error().message, "enable a cgroup controller");
  }
  const Result<TestEvent> event = rig.OpenIfAble(Dummy(), Cgroup("probe").On(SomeCpu(rig)));
  return event ? Availability::Present() : Refused(rig, "a cgroup's event", event.error());
}

}  // namespace

Cgroup::Cgroup(std::string_view name, const Cgroup* parent)
    : path_(
          fmt::format("{}/perfrig-{}-{}", parent != nullptr ? parent->path_ : "", getpid(), name)) {
  mkdir(FolderOf(path_).c_str(), 0755);
  folder_ = Require("make a cgroup", FileDescriptor::Open(FolderOf(path_), O_RDONLY));
}

Cgroup::~Cgroup() { rmdir(FolderOf(path_).c_str()); }

uint64_t Cgroup::id() const {
  struct stat status = {};
  fstat(folder_.get(), &status);
  return status.st_ino;
}

Target Cgroup::On(Cpu cpu) const {
  return Target({Tid{folder_.get()}, cpu}).With(OpenFlag::kCgroup);
}

Task& Cgroup::Admit(Task& task) const {
  Require("move a task",
          WriteFile(FolderOf(path_) + "/cgroup.procs", fmt::format("{}", task.pid())));
  return task;
}

}  // namespace perfrig
