#include "suites/capabilities/probe_events.h"

#include <link.h>

#include "suites/capabilities/kernel_probing.h"

namespace perfrig {
namespace {

Result<EventType> TypeOf(KernelRig& rig, std::string_view pmu) {
  return static_cast<EventType>(std::stoul(PERFRIG_TRY(
      rig.kernel().ReadFile(fmt::format("/sys/bus/event_source/devices/{}/type", pmu)))));
}

DEFINE_CAPABILITY(kprobes, "kprobes", "Kernel functions can be probed", .on = kKernel,
                  .needs = {"privileged"}) {
  if (!TypeOf(rig, "kprobe")) {
    return Availability::Absent("the kernel has no kprobe PMU",
                                "build it with CONFIG_KPROBE_EVENTS");
  }
  return ProbeByCounting(rig, "a kprobe", Kprobe(rig), &Task::SystemCall);
}

DEFINE_CAPABILITY(uprobes, "uprobes", "User functions can be probed", .on = kKernel,
                  .needs = {"privileged"}) {
  if (!TypeOf(rig, "uprobe")) {
    return Availability::Absent("the kernel has no uprobe PMU",
                                "build it with CONFIG_UPROBE_EVENTS");
  }
  return ProbeByCounting(rig, "a uprobe", Uprobe(rig), &Task::Call);
}

}  // namespace

Attr ProbeAttr(KernelRig& rig, std::string_view pmu, const char* name, uint64_t offset) {
  return {.type = Require("find a PMU", TypeOf(rig, pmu)),
          .config1 = reinterpret_cast<uintptr_t>(name),
          .config2 = offset};
}

uint64_t OffsetInProgram(Address address) {
  uint64_t place = Raw(address);
  dl_iterate_phdr(
      [](dl_phdr_info* program, size_t, void* data) {
        uint64_t& sought = *static_cast<uint64_t*>(data);
        for (const ElfW(Phdr) & segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          const uint64_t within = sought - program->dlpi_addr - segment.p_vaddr;
          if (segment.p_type != PT_LOAD || within >= segment.p_filesz) continue;
          sought = segment.p_offset + within;
          break;
        }
        return 1;
      },
      &place);
  return place;
}

Attr Kprobe(KernelRig& rig) { return ProbeAttr(rig, "kprobe", kKernelFunction); }

Attr Uprobe(KernelRig& rig) {
  return ProbeAttr(rig, "uprobe", "/proc/self/exe", OffsetInProgram(MarkedFunctionAddress()));
}

}  // namespace perfrig
