#include "harness/subjects/pmu/trial.h"

namespace perfrig {

using namespace std::chrono_literals;

namespace {

double PerIteration(const TestCore& core, const TestEvent& event, const Workload& workload,
                    uint64_t iterations) {
  return static_cast<double>(core.Count(event, workload, iterations)) /
         static_cast<double>(iterations);
}

}  // namespace

DEFINE_HARDWARE_SUITE(pmu_instructions, "Retired instructions, against loops of known length");

DEFINE_CASE(pmu_instructions, a_plain_loop_is_exact) {
  OnEachCoreType(rig, [](Trial& core) {
    core.ExpectSlope("instructions:u", kPlainLoop, kPlainLoop.instructions, Limit::kInstructions);
  });
}

DEFINE_CASE(pmu_instructions, jumps_and_calls_are_exact) {
  OnEachCoreType(rig, [](Trial& core) {
    for (const Workload& loop : {kJumpLoop, kCallLoop}) {
      core.ExpectSlope("instructions:u", loop, loop.instructions, Limit::kInstructions);
    }
  });
}

DEFINE_CASE(pmu_instructions, loads_and_stores_are_exact) {
  OnEachCoreType(rig, [](Trial& core) {
    for (const Workload& loop : {kLoadLoop, kStoreLoop}) {
      core.ExpectSlope("instructions:u", loop, loop.instructions, Limit::kInstructions);
    }
  });
}

DEFINE_CASE(pmu_instructions, another_task_on_the_cpu_is_not_counted) {
  OnEachCoreType(rig, [](Trial& core) {
    const TestEvent counter = core.OpenPinned("instructions:u");
    Task& other = core.rig().SpawnOn(core.type().cpu);
    core.Run(kPlainLoop, 3'000'000);
    kPlainLoop.Run(other, 3'000'000);
    core.Run(kPlainLoop, 3'000'000);
    core.ExpectNear("instructions:u beside another task", 6e6 * kPlainLoop.instructions,
                    ReadUndisturbed(counter).values[0].value, Limit::kSharedCounting);
  });
}

DEFINE_CASE(pmu_instructions, user_mode_leaves_out_system_calls) {
  OnEachCoreType(rig, [](Trial& core) {
    core.ExpectNear("instructions:u system_call_loop per iteration", kSystemCallLoop.instructions,
                    PerIteration(core, core.OpenPinned("instructions:u"), kSystemCallLoop, 20'000),
                    Limit::kSystemCallInstructions, 0.5);
  });
}

DEFINE_CASE(pmu_instructions, user_and_kernel_add_up_to_both, .needs = {"events.kernel"}) {
  OnEachCoreType(rig, [](Trial& core) {
    const TestEvent both = core.OpenPinned("instructions:uk");
    const TestEvent user = core.Open(core.Parse("instructions:u"), Target(core.task()).In(both));
    const TestEvent kernel = core.Open(core.Parse("instructions:k"), Target(core.task()).In(both));
    // Enough of each that neither can hide in the other's tolerance.
    core.Run(kSystemCallLoop, 20'000);
    core.Run(kPlainLoop, 2'000'000);
    const uint64_t whole = ReadUndisturbed(both).values[0].value;
    core.ExpectNear("instructions:uk as user plus kernel", whole, user.Count() + kernel.Count(),
                    Limit::kSharedCounting);
  });
}

DEFINE_HARDWARE_SUITE(pmu_branches, "Retired and mispredicted branches");

// Only direct, taken branches: Arm cores may leave out the others.
DEFINE_CASE(pmu_branches, taken_branches_are_exact, .needs = {"pmu.branches"}) {
  OnEachCoreType(rig, [](Trial& core) {
    for (const Workload& loop : {kPlainLoop, kJumpLoop}) {
      core.ExpectSlope("branches:u", loop, loop.branches, Limit::kBranches);
    }
  });
}

DEFINE_CASE(pmu_branches, only_a_random_branch_is_mispredicted, .needs = {"pmu.branch_misses"}) {
  OnEachCoreType(rig, [](Trial& core) {
    const TestEvent misses = core.OpenPinned("branch-misses:u");
    core.ExpectNear("branch-misses:u coin_loop per iteration", 0.5,
                    PerIteration(core, misses, kCoinLoop, 500'000), Limit::kMispredictions);
    core.ExpectAtMost("branch-misses:u steady_loop per iteration", 0,
                      PerIteration(core, misses, kSteadyLoop, 500'000), Limit::kMostQuietMisses);
  });
}

DEFINE_HARDWARE_SUITE(pmu_cache, "Loads, stores and cache misses");

DEFINE_CASE(pmu_cache, loads_follow_the_loop, .needs = {"pmu.loads"}) {
  OnEachCoreType(rig, [](Trial& core) {
    core.ExpectSlope("L1-dcache-loads:u", kLoadLoop, kLoadLoop.loads, Limit::kMemoryAccesses);
  });
}

DEFINE_CASE(pmu_cache, stores_follow_the_loop, .needs = {"pmu.stores"}) {
  OnEachCoreType(rig, [](Trial& core) {
    core.ExpectSlope("L1-dcache-stores:u", kStoreLoop, kStoreLoop.stores, Limit::kMemoryAccesses);
  });
}

DEFINE_CASE(pmu_cache, only_a_walk_through_flushed_lines_misses, .needs = {"pmu.cache_misses"}) {
  OnEachCoreType(rig, [](Trial& core) {
    PrepareArena(core.task());
    const TestEvent misses = core.OpenPinned("cache-misses:u");
    core.ExpectAtMost("cache-misses:u near_walk per step", 0,
                      PerIteration(core, misses, kNearWalk, 500'000), Limit::kMostQuietMisses);
    FlushArena(core.task());
    core.ExpectAtLeast("cache-misses:u far_walk per step", 1,
                       PerIteration(core, misses, kFarWalk, kArenaSlots), Limit::kLeastCacheMisses);
  });
}

DEFINE_HARDWARE_SUITE(pmu_cycles, "Cycles, against time", "pmu.cycles");

// Cores change speed at will, so no rate is the right one: the first run's stands for it.
DEFINE_CASE(pmu_cycles, pass_at_a_rate_that_a_core_can_have) {
  OnEachCoreType(rig, [](Trial& core) {
    const uint64_t iterations = core.IterationsFor(kPlainLoop, 10ms);
    const TestEvent cycles = core.OpenPinned("cycles:u");
    const auto gigahertz = [&] {
      const uint64_t before = core.task().CpuTime();
      const auto count = static_cast<double>(core.Count(cycles, kPlainLoop, iterations));
      return count / static_cast<double>(core.task().CpuTime() - before);
    };
    const double first = gigahertz();
    core.ExpectAtLeast("cycles:u gigahertz in a second run", first, gigahertz(),
                       Limit::kLeastGigahertz);
    core.ExpectAtMost("cycles:u gigahertz in a third run", first, gigahertz(),
                      Limit::kMostGigahertz);
  });
}

DEFINE_CASE(pmu_cycles, stand_still_while_the_task_sleeps) {
  OnEachCoreType(rig, [](Trial& core) {
    const TestEvent cycles = core.OpenPinned("cycles:u");
    const uint64_t start = *core.rig().Now(CLOCK_MONOTONIC);
    core.task().Nap(20);
    kPlainLoop.Run(core.rig().SpawnOn(core.type().cpu), 5'000'000);
    const auto elapsed = static_cast<double>(*core.rig().Now(CLOCK_MONOTONIC) - start);
    core.ExpectAtMost("cycles:u gigahertz while asleep", 0,
                      ReadUndisturbed(cycles).values[0].value / elapsed, Limit::kSleepingGigahertz);
  });
}

}  // namespace perfrig
