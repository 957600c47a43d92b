#include "harness/subjects/pmu/core_types.h"

#include "harness/core/base/text.h"
#include "harness/core/base/text_pieces.h"
#include "harness/core/record/proc_text.h"

namespace perfrig {

CpuIdentity IdentifyCpu(std::string_view cpuinfo, Cpu cpu) {
  const std::string number = fmt::format("{}", cpu);
  while (!cpuinfo.empty() && FieldOf(TakeLine(cpuinfo), "processor") != number) {
  }
  const auto field = [&](std::string_view name) { return FieldOf(cpuinfo, name); };
  if (field("vendor_id").empty()) {
    return {.id = fmt::format("{}-{}", field("CPU implementer"), field("CPU part"))};
  }
  return {.id = fmt::format("{}-{}-{:X}", field("vendor_id"), field("cpu family"),
                            ParseUnsigned(field("model")).value_or(0)),
          .guest = fmt::format(" {} ", field("flags")).find(" hypervisor ") != std::string::npos};
}

std::vector<CoreType> CoreTypes(KernelRig& rig) {
  const CpuList allowed = rig.cpus();
  const std::vector<Pmu> pmus = CorePmus(rig.kernel());
  std::vector<CoreType> types;
  // The last CPU, since the first tends to take most interrupts.
  for (const Pmu& pmu : pmus) {
    const CpuList usable = Intersection(allowed, pmu.cpus().value_or(allowed));
    if (usable.empty()) continue;
    types.push_back({.pmu = pmu, .cpu = usable.back(), .label = pmus.size() > 1 ? pmu.name() : ""});
  }
  if (types.empty()) types.push_back({.cpu = allowed.back()});
  const std::string cpuinfo = rig.kernel().ReadFile("/proc/cpuinfo").value_or("");
  for (CoreType& type : types) {
    type.identity = IdentifyCpu(cpuinfo, type.cpu);
    if (type.pmu) type.identity.pmu = type.pmu->name();
  }
  return types;
}

}  // namespace perfrig
