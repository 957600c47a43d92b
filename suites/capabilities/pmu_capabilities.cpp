// Whether there is a PMU that counts at all. The other suites' files probe their own features.
#include "harness/core/record/open_fallbacks.h"
#include "harness/core/record/proc_text.h"
#include "harness/subjects/pmu/trial.h"

namespace perfrig {
namespace {

constexpr uint64_t kIterations = 1'000'000;
constexpr const char* kVirtualPmuRemedy =
    "use bare metal, or give the guest a PMU (QEMU: -cpu host,pmu=on)";

std::string Where(const CoreType& type) {
  return type.label.empty() ? "" : fmt::format(" on {} (CPU {})", type.label, type.cpu);
}

// A kernel that lists an event in sysfs has to open it, or every suite would skip its way to green.
Availability Refused(const CoreType& type, const Hindrance& hindrance) {
  if (hindrance.error_number == 0) {
    return Availability::Absent(hindrance.cause, "stop the programs that pin counters")
        .As("counters-held");
  }
  if (!MeansUnsupported(hindrance.error_number)) {
    return Availability::Absent(hindrance.cause, "allow hardware events in the sandbox's policy");
  }
  if (type.HasAlias("instructions") || type.HasAlias("inst_retired")) {
    return Availability::Broken(
        fmt::format("{}, though sysfs lists it for {}", hindrance.cause, type.pmu->name()));
  }
  return Availability::Absent(
             type.pmu ? "the PMU cannot count instructions" : "this machine has no hardware PMU",
             kVirtualPmuRemedy)
      .As("no-pmu");
}

Availability Defect(std::string_view problem, std::string cause) {
  Availability defect = Availability::Broken(std::move(cause)).As(problem);
  defect.obstacle.remedy =
      "trust no count from here; look at the firmware, the hypervisor and the PMU's driver";
  return defect;
}

// Some hypervisors show a PMU and back it with nothing. That is a machine without one, whereas one
// dead event or one dead kind of core is a defect.
Availability ReadsZero(TestCore& core, const CounterReading& reading) {
  const CoreType& type = core.type();
  if (reading.time_running == 0) {
    return Defect("counters-read-zero",
                  fmt::format("instructions open but are never scheduled{}, as if on the wrong PMU",
                              Where(type)));
  }
  const std::string cause = fmt::format("counters open but read zero{}", Where(type));
  if (type.identity.guest &&
      core.Count(core.OpenPinned("cycles:u"), kPlainLoop, kIterations) == 0) {
    return Availability::Absent(cause + ": the hypervisor's PMU is a stub", kVirtualPmuRemedy)
        .As("counters-read-zero");
  }
  return Defect("counters-read-zero", cause);
}

// Only a gross error: by how much a counter is off is for the cases to measure.
Availability ProbeInstructions(KernelRig& rig, const CoreType& type) try {
  TestCore core(rig, type);
  const TestEvent counter = core.OpenPinned("instructions:u");
  const uint64_t expected = kPlainLoop.instructions * kIterations;
  uint64_t count = 0;
  for (int attempt = 0; attempt < 3; ++attempt) {
    count = core.Count(counter, kPlainLoop, kIterations);
    if (count > expected * 9 / 10 && count < expected * 11 / 10) return Availability::Present();
  }
  if (count == 0) return ReadsZero(core, counter.Read());
  return Defect("implausible-counts",
                fmt::format("counts are implausible{}: a loop of {} instructions counted {}",
                            Where(type), expected, count));
} catch (const Hindrance& hindrance) {
  return Refused(type, hindrance);
}

Availability ProbeInstructions(KernelRig& rig) {
  for (const CoreType& type : CoreTypes(rig)) {
    if (Availability found = ProbeInstructions(rig, type); !found.present()) return found;
  }
  return Availability::Present();
}

}  // namespace

DEFINE_CAPABILITY(pmu_instructions, "pmu.instructions",
                  "Every kind of core counts a known loop's instructions to within 10%",
                  .on = kMock | kKernel, .claims = Resource::kCounters) {
  return ProbeInstructions(rig);
}

DEFINE_PMU_CAPABILITY(pmu_cycles, "pmu.cycles", "Cycles count", "pmu.instructions") {
  return ProbeEachCoreType(
      rig, Defect("counters-read-zero", "cycles open but read zero"), [](TestCore& core) {
        return core.Count(core.OpenPinned("cycles:u"), kPlainLoop, kIterations) > 0;
      });
}

// The watchdog counts cycles, so a group of as many cycles events as can be opened needs its
// counter.
DEFINE_PMU_CAPABILITY(pmu_all_counters, "pmu.all_counters", "No counter is held by anything else",
                      "pmu.cycles") {
  const Availability held =
      KernelSetting(rig.kernel(), "nmi_watchdog").value_or(0) != 0
          ? Availability::Absent("the NMI watchdog holds a counter", "sysctl kernel.nmi_watchdog=0")
                .As("watchdog")
          : Availability::Absent("another program, or the hypervisor, holds a counter",
                                 "stop other users of the PMU, and the host's NMI watchdog")
                .As("counters-held");
  return ProbeEachCoreType(rig, held, [](TestCore& core) {
    const std::vector<TestEvent> group = core.OpenGroup("cycles:u", kTooManyEvents);
    core.Run(kPlainLoop, kIterations);
    // A guest is not told that the host has kept a counter: that one just reads zero.
    const auto starved = [](const TestEvent& member) { return member.Count() == 0; };
    const CounterReading reading = group[0].Read();
    return reading.time_running == reading.time_enabled &&
           !(core.type().identity.guest && std::any_of(group.begin(), group.end(), starved));
  });
}

DEFINE_PMU_CAPABILITY(pmu_hybrid, "pmu.hybrid",
                      "There are several kinds of core, each with its own PMU",
                      "pmu.instructions") {
  PreferHybridModel(rig);
  if (CoreTypes(rig).size() > 1) return ProbeInstructions(rig);
  return Availability::Absent("all usable cores are of one kind",
                              "run on a hybrid or big.LITTLE machine");
}

}  // namespace perfrig
