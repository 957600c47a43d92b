// What a PMU offers beyond instructions and cycles.
#include "harness/subjects/pmu/own_counter.h"
#include "harness/subjects/pmu/rich_samples.h"
#include "harness/subjects/pmu/trial.h"

namespace perfrig {
namespace {

// A PMU need not have these events, and a hypervisor may filter them down to zero.
Availability ProbeEvent(KernelRig& rig, const char* event, const Workload& workload) {
  const auto absent = Availability::Absent(fmt::format("{} opens but reads zero", event),
                                           "use a PMU, or a hypervisor, that offers this event");
  return ProbeEachCoreType(rig, absent, [&](TestCore& core) {
    PrepareArena(core.task());
    FlushArena(core.task());
    return core.Count(core.OpenPinned(event), workload, kArenaSlots) > 0;
  });
}

bool TakesSamples(TestCore& core, std::string_view event) {
  const SamplingPlan plan = core.PlanSamples(kPlainLoop, 8);
  TestEvent sampling = core.OpenSampling(core.Parse(event), plan.period, SampleField::kIp);
  core.Run(kPlainLoop, plan.iterations);
  ReadUndisturbed(sampling);
  return !sampling.Samples().empty();
}

DEFINE_PMU_CAPABILITY(pmu_branches, "pmu.branches", "Branches count", "pmu.instructions") {
  return ProbeEvent(rig, "branches:u", kPlainLoop);
}

DEFINE_PMU_CAPABILITY(pmu_branch_misses, "pmu.branch_misses", "Mispredictions count",
                      "pmu.instructions") {
  return ProbeEvent(rig, "branch-misses:u", kCoinLoop);
}

DEFINE_PMU_CAPABILITY(pmu_cache_misses, "pmu.cache_misses", "Cache misses count",
                      "pmu.instructions") {
  return ProbeEvent(rig, "cache-misses:u", kFarWalk);
}

DEFINE_PMU_CAPABILITY(pmu_loads, "pmu.loads", "L1-dcache-loads counts", "pmu.instructions") {
  return ProbeEvent(rig, "L1-dcache-loads:u", kLoadLoop);
}

DEFINE_PMU_CAPABILITY(pmu_stores, "pmu.stores", "L1-dcache-stores counts", "pmu.instructions") {
  return ProbeEvent(rig, "L1-dcache-stores:u", kStoreLoop);
}

// A PMU without an interrupt refuses the event. One that takes it and never fires is miswired.
DEFINE_PMU_CAPABILITY(pmu_overflow, "pmu.overflow", "Counters interrupt when they overflow",
                      "pmu.cycles") {
  Availability silent = Availability::Broken("a sampling event opens, but never overflows");
  silent.obstacle.remedy = "check the PMU's interrupt in the firmware's tables or the device tree";
  return ProbeEachCoreType(rig, silent,
                           [](TestCore& core) { return TakesSamples(core, "cycles:u"); });
}

DEFINE_PMU_CAPABILITY(pmu_precise, "pmu.precise",
                      "Cycles can be sampled without skid, as with PEBS", "pmu.overflow") {
  const auto absent =
      Availability::Absent("a precise event opens, but takes no samples",
                           "use an Intel core, on bare metal or in a guest that has PEBS");
  return ProbeEachCoreType(rig, absent, [](TestCore& core) {
    // AMD's driver hands precise cycles to IBS, which is another PMU with rules of its own.
    if (core.type().pmu && core.type().pmu->Read("caps/max_precise").value_or("0") == "0") {
      throw Hindrance{"the core PMU has no precise sampling", EOPNOTSUPP};
    }
    return TakesSamples(core, "cycles:upp");
  });
}

DEFINE_PMU_CAPABILITY(pmu_branch_stack, "pmu.branch_stack", "Samples can hold the last branches",
                      "pmu.overflow") {
  const auto absent = Availability::Absent(
      "branch stacks open, but come back empty",
      "use a core with LBR or BRBE; a guest needs its hypervisor to pass them on");
  return ProbeEachCoreType(rig, absent, [](TestCore& core) {
    return !SampleBranches(core, kJumpLoop, BranchOption::kAny).empty();
  });
}

DEFINE_PMU_CAPABILITY(pmu_memory_sampling, "pmu.memory_sampling",
                      "Loads and stores can be sampled, with their addresses and page sizes",
                      "pmu.precise") {
  const auto absent =
      Availability::Absent("mem-loads and mem-stores open, but take no samples",
                           "use an Intel core, on bare metal, with Linux 5.11 or later");
  return ProbeEachCoreType(rig, absent, [](TestCore& core) {
    return !SampleStores(core).empty() && SampleMissingLoads(core).size() >= 10;
  });
}

DEFINE_PMU_CAPABILITY(pmu_user_read, "pmu.user_read",
                      "A task can read its own counters with rdpmc or mrs", "pmu.instructions") {
  const auto absent = Availability::Absent("the kernel does not let user space read counters",
                                           "on arm64, sysctl kernel.perf_user_access=1; on x86, "
                                           "write 1 to the PMU's rdpmc file in sysfs");
  return ProbeEachCoreType(rig, absent, [](TestCore& core) {
    OwnCounter counter(core);
    ReadUndisturbed(counter.event());
    return counter.TryRead().has_value();
  });
}

}  // namespace
}  // namespace perfrig
