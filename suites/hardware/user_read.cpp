// Reading a counter without a system call: rdpmc on x86, mrs on arm64.
#include "harness/subjects/pmu/own_counter.h"
#include "harness/subjects/pmu/trial.h"

namespace perfrig {
namespace {

void ExpectBetweenSystemCalls(Trial& core, OwnCounter& counter, std::string_view when) {
  const uint64_t before = ReadUndisturbed(counter.event()).values[0].value;
  const uint64_t direct = counter.Read();
  const uint64_t after = ReadUndisturbed(counter.event()).values[0].value;
  core.Expect(before <= direct && direct <= after,
              fmt::format("{}, user space read {}, between reads of {} and {} by system call", when,
                          direct, before, after));
}

}  // namespace

DEFINE_HARDWARE_SUITE(pmu_user_read, "Reading counters from user space", "pmu.user_read");

DEFINE_CASE(pmu_user_read, instructions_are_exact) {
  OnEachCoreType(rig, [](Trial& core) {
    OwnCounter counter(core);
    core.ExpectSlope("instructions:u plain_loop read in user space", kPlainLoop.instructions,
                     Limit::kInstructions, [&](uint64_t iterations) {
                       const uint64_t before = counter.Read();
                       kPlainLoop.Run(core.rig().self(), iterations);
                       return counter.Read() - before;
                     });
  });
}

DEFINE_CASE(pmu_user_read, agrees_with_the_system_call_across_context_switches) {
  OnEachCoreType(rig, [](Trial& core) {
    OwnCounter counter(core);
    kPlainLoop.Run(core.rig().self(), 1'000'000);
    ExpectBetweenSystemCalls(core, counter, "at first");
    core.Run(kPlainLoop, 1'000'000);
    kPlainLoop.Run(core.rig().self(), 1'000'000);
    ExpectBetweenSystemCalls(core, counter, "after another task ran");
  });
}

DEFINE_CASE(pmu_user_read, a_disabled_event_names_no_counter) {
  OnEachCoreType(rig, [](Trial& core) {
    OwnCounter counter(core);
    counter.Read();
    counter.event().Disable();
    core.Expect(!counter.TryRead(),
                "the user page still names a counter, which may now be another event's");
  });
}

}  // namespace perfrig
