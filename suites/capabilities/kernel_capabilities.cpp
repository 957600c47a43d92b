// What the kernel suites need of perf_event itself.
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/core/record/proc_text.h"
#include "suites/capabilities/kernel_probing.h"

namespace perfrig {
namespace {

Availability ProbeByOpening(KernelRig& rig, std::string_view what, const Attr& attr) {
  const Result<TestEvent> event = rig.OpenIfAble(attr, rig.self());
  return event ? Availability::Present() : Refused(rig, what, event.error());
}

// A kernel before `since` may have the feature as a backport, and from then on it has to.
Availability ProbeFeature(KernelRig& rig, std::string_view what, Version since, const Attr& attr) {
  if (rig.version() >= since || rig.TryOpen(attr) != EINVAL) return ProbeByOpening(rig, what, attr);
  return Availability::Absent(fmt::format("this kernel predates {}", what),
                              fmt::format("use Linux {}.{} or later", since.major, since.minor));
}

// Most cases map a ring, so a user who cannot is told once and not by each of them.
Availability ProbeLockedMemory(KernelRig& rig, const TestEvent& event) {
  constexpr size_t kPages = 1 + 32;
  if (event.TryMap({.size = kPages * PageSize()}) != EPERM ||
      rig.context().settings().disposable_kernel) {
    return Availability::Present();
  }
  return Availability::Absent(
             fmt::format("this user may not lock {} KiB for a ring", kPages * PageSize() / 1024),
             "stop this user's other recordings, or raise kernel.perf_event_mlock_kb or ulimit -l")
      .As("locked-memory");
}

Availability ProbeSystemCall(KernelRig& rig) {
  const Result<TestEvent> event = rig.OpenIfAble(Software(SoftwareEvent::kTaskClock), rig.self());
  if (event) return ProbeLockedMemory(rig, *event);
  const int refusal = event.error().error_number;
  const auto paranoid = KernelSetting(rig.kernel(), "perf_event_paranoid");
  if (!paranoid && refusal == ENOSYS) {
    return Availability::Absent("the kernel has no perf_event_open",
                                "build it with CONFIG_PERF_EVENTS")
        .As("no-perf-event");
  }
  // Up to level 2, anyone may count the user mode of their own thread.
  const bool filtered =
      refusal == EPERM || refusal == ENOSYS || (refusal == EACCES && paranoid.value_or(2) <= 2);
  if (filtered && !rig.context().settings().disposable_kernel) {
    return Availability::Absent(
               fmt::format("a seccomp filter or a sandbox refuses perf_event_open ({})",
                           Errno{refusal}.ToString()),
               "allow the call (in Docker, --cap-add PERFMON), or run in a VM with --kernel")
        .As("seccomp");
  }
  Availability refused = Refused(rig, "perf_event_open", event.error());
  refused.obstacle.remedy = "set kernel.perf_event_paranoid to 2 or less, or run as root";
  return refused;
}

DEFINE_CAPABILITY(kernel, "kernel", "perf_event_open may be called, and a ring mapped",
                  .on = kKernel) {
  return ProbeSystemCall(rig);
}

DEFINE_CAPABILITY(mock, "mock", "The same, on the host that the mock kernel plays", .on = kMock) {
  return ProbeSystemCall(rig);
}

DEFINE_CAPABILITY(disposable, "kernel.disposable",
                  "The kernel's global state may be changed, and every task watched",
                  .on = kKernel) {
  if (rig.context().settings().disposable_kernel) return Availability::Present();
  return Availability::Absent("this would change or watch the whole machine",
                              "run it in a VM with --kernel");
}

DEFINE_CAPABILITY(kernel_mode, "events.kernel", "Events may count in kernel mode", .on = kKernel,
                  .needs = {"kernel"}) {
  return ProbeByOpening(rig, "to count kernel mode", InKernelToo(Dummy()));
}

DEFINE_CAPABILITY(privileged, "privileged", "The user has CAP_PERFMON or CAP_SYS_ADMIN",
                  .on = kKernel, .needs = {"kernel"}) {
  return ProbeByOpening(rig, "a privileged event", Dummy({"namespaces"}));
}

DEFINE_CAPABILITY(credentials, "credentials", "A task can give up capabilities and change its user",
                  .on = kKernel, .needs = {"privileged"}) {
  if (syscall(SYS_setresuid, -1, kNobody, -1) == 0 &&
      syscall(SYS_setresuid, -1, getuid(), -1) == 0) {
    return Availability::Present();
  }
  return Availability::Absent(
      fmt::format("cannot become another user ({})", Errno{errno}.ToString()),
      "run as root, on a kernel with CONFIG_MULTIUSER");
}

DEFINE_CAPABILITY(two_cpus, "cpus.two", "Tasks can run on two CPUs", .on = kKernel | kMock) {
  if (rig.cpus().size() >= 2) return Availability::Present();
  return Availability::Absent("only one CPU is available", "allow a second CPU, with CONFIG_SMP");
}

DEFINE_CAPABILITY(cpu_time, "clock.cpu_time", "A task's CPU time can be read", .on = kKernel) {
  if (rig.Now(CLOCK_THREAD_CPUTIME_ID)) return Availability::Present();
  return Availability::Absent("the kernel has no CPU-time clocks",
                              "build it with CONFIG_POSIX_TIMERS");
}

DEFINE_CAPABILITY(page_faults, "sw.page_faults", "Page faults are counted", .on = kKernel | kMock,
                  .needs = {"kernel"}) {
  return ProbeByCounting(rig, "page-faults", Software(SoftwareEvent::kPageFaults),
                         &Task::TouchPages);
}

DEFINE_CAPABILITY(breakpoints, "breakpoints", "Hardware watchpoints are counted",
                  .on = kKernel | kMock, .needs = {"kernel"}) {
  const auto pmus = rig.kernel().ListFolder("/sys/bus/event_source/devices");
  if (pmus && std::find(pmus->begin(), pmus->end(), "breakpoint") == pmus->end() &&
      rig.TryOpen(Stores()) == ENOENT) {
    return Availability::Absent("the kernel has no breakpoint PMU",
                                "use a CPU with debug registers");
  }
  if (rig.TryOpen(Stores()) == ENOSPC && !rig.context().settings().disposable_kernel) {
    return Availability::Absent("no debug register is free",
                                "stop whatever holds them, or have the hypervisor offer some");
  }
  return ProbeByCounting(rig, "a watchpoint", Stores(),
                         [](Task& task, uint64_t times) { task.Store(times); });
}

DEFINE_CAPABILITY(page_sizes, "abi.page_sizes", "Samples can carry page sizes and a weight struct",
                  .on = kKernel, .needs = {"kernel"}) {
  return ProbeFeature(
      rig, "page sizes and weights in samples", {5, 12},
      Sampling(Dummy(), 1, SampleField::kDataPageSize | SampleField::kWeightStruct));
}

DEFINE_CAPABILITY(build_id, "abi.build_id", "MMAP2 records can carry a build id", .on = kKernel,
                  .needs = {"kernel"}) {
  return ProbeFeature(rig, "attr.build_id", {5, 12}, Dummy({"build_id"}));
}

DEFINE_CAPABILITY(sigtrap, "abi.sigtrap", "sigtrap, remove_on_exec and inherit_thread exist",
                  .on = kKernel, .needs = {"kernel"}) {
  return ProbeFeature(rig, "attr.sigtrap", {5, 13},
                      Dummy({"sigtrap", "remove_on_exec", "inherit", "inherit_thread"}));
}

DEFINE_CAPABILITY(lost_count, "abi.lost_count", "PERF_FORMAT_LOST exists", .on = kKernel,
                  .needs = {"kernel"}) {
  return ProbeFeature(rig, "PERF_FORMAT_LOST", {6, 0}, Reading(Dummy(), ReadField::kLost));
}

DEFINE_CAPABILITY(inherited_read, "abi.inherited_read", "An inherited event can sample its count",
                  .on = kKernel, .needs = {"kernel"}) {
  return ProbeFeature(rig, "PERF_SAMPLE_READ with inherit", {6, 12},
                      Sampling(Dummy({"inherit"}), 1, SampleField::kRead | SampleField::kTid));
}

DEFINE_CAPABILITY(deferred_callchains, "abi.deferred_callchains", "User callchains can be deferred",
                  .on = kKernel, .needs = {"kernel"}) {
#if defined(__x86_64__)
  return ProbeFeature(rig, "attr.defer_callchain", {6, 19}, Dummy({"defer_callchain"}));
#else
  return Availability::Absent("this architecture does not defer callchains", "use x86-64");
#endif
}

}  // namespace
}  // namespace perfrig
