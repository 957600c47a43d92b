// How the kernel shares a few counters among many events, and follows a task from core to core.
#include "harness/subjects/pmu/trial.h"

namespace perfrig {

using namespace std::chrono_literals;

namespace {

constexpr uint64_t kIterations = 5'000'000;
// Each of two groups gets six turns or more, even at 100 ticks a second.
constexpr auto kManyTurns = 120ms;

double InstructionsOf(uint64_t iterations) {
  return static_cast<double>(kPlainLoop.instructions * iterations);
}

// Two groups that cannot count at once. Neither fills the PMU, so a counter that the watchdog or a
// hypervisor holds does not get in their way.
struct Rivals {
  explicit Rivals(const TestCore& core) {
    const size_t size = core.OpenGroup("instructions:u", kTooManyEvents).size() / 2 + 1;
    for (auto& group : groups) group = core.OpenGroup("instructions:u", size);
  }

  std::array<CounterReading, 2> Read() const {
    const std::array readings = {groups[0][0].Read(), groups[1][0].Read()};
    if (readings[0].time_running + readings[1].time_running == 0) {
      throw Hindrance{"other users' pinned events hold half of the counters"};
    }
    return readings;
  }

  std::array<std::vector<TestEvent>, 2> groups;
};

// Two events that never count at once share the work between them.
void ExpectTurnsAddUp(Trial& core, std::string_view name, uint64_t iterations,
                      const CounterReading& first, const CounterReading& second) {
  const auto running = static_cast<double>(first.time_running + second.time_running);
  const double unwatched = std::max(0.0, 1 - running / static_cast<double>(first.time_enabled));
  if (unwatched > 0.1) throw Hindrance{"other users' events take turns too"};
  const double whole = InstructionsOf(iterations);
  core.ExpectNear(name, whole, first.values[0].value + second.values[0].value,
                  Limit::kSharedCounting, 2 * unwatched * whole);
}

void ExpectMembersExact(Trial& core, const std::vector<TestEvent>& group, uint64_t iterations) {
  ReadUndisturbed(group[0]);
  for (size_t i = 0; i < group.size(); ++i) {
    core.ExpectNear(fmt::format("instructions:u member {} of {}", i + 1, group.size()),
                    InstructionsOf(iterations), group[i].Count(), Limit::kSharedCounting);
  }
}

}  // namespace

DEFINE_HARDWARE_SUITE(pmu_groups, "Groups of hardware events, and their limits");

DEFINE_CASE(pmu_groups, members_count_the_same_work) {
  OnEachCoreType(rig, [](Trial& core) {
    const auto group = core.OpenGroup("instructions:u", 2);
    core.Run(kPlainLoop, kIterations);
    ExpectMembersExact(core, group, kIterations);
  });
}

DEFINE_CASE(pmu_groups, members_start_and_stop_with_the_leader) {
  OnEachCoreType(rig, [](Trial& core) {
    const auto group = core.OpenGroup("instructions:u", 2);
    for (int round = 0; round < 2; ++round) {
      group[0].Disable();
      core.Run(kPlainLoop, kIterations);
      group[0].Enable();
      core.Run(kPlainLoop, kIterations);
    }
    ExpectMembersExact(core, group, 2 * kIterations);
  });
}

DEFINE_CASE(pmu_groups, a_software_leader_takes_hardware_members) {
  OnEachCoreType(rig, [](Trial& core) {
    const TestEvent leader = core.Open(core.Parse("task-clock:u"));
    const TestEvent member =
        core.Open(core.Parse("instructions:u"), Target(core.task()).In(leader));
    core.ExpectNear("instructions:u under a software leader", InstructionsOf(kIterations),
                    core.Count(member, kPlainLoop, kIterations), Limit::kSharedCounting);
  });
}

DEFINE_CASE(pmu_groups, more_members_than_counters_are_refused) {
  OnEachCoreType(rig, [](Trial& core) {
    core.Expect(core.OpenGroup("instructions:u", kTooManyEvents).size() < kTooManyEvents,
                fmt::format("a group of {} opened, which no PMU can count", kTooManyEvents));
  });
}

DEFINE_CASE(pmu_groups, every_counter_of_the_largest_group_is_exact,
            .needs = {"pmu.all_counters"}) {
  OnEachCoreType(rig, [](Trial& core) {
    const auto group = core.OpenGroup("instructions:u", kTooManyEvents);
    core.Run(kPlainLoop, kIterations);
    ExpectMembersExact(core, group, kIterations);
  });
}

DEFINE_HARDWARE_SUITE(pmu_multiplexing, "More events than counters: turns, scaling and priority");

DEFINE_CASE(pmu_multiplexing, scaled_counts_estimate_the_whole) {
  OnEachCoreType(rig, [](Trial& core) {
    const uint64_t iterations = core.IterationsFor(kPlainLoop, kManyTurns);
    const Rivals rivals(core);
    core.Run(kPlainLoop, iterations);
    int number = 0;
    for (const CounterReading& reading : rivals.Read()) {
      core.ExpectNear(fmt::format("instructions:u scaled, group {}", ++number),
                      InstructionsOf(iterations), ScaledCount(reading), Limit::kScaling);
    }
  });
}

// Unlike scaling, this does not depend on the core's speed.
DEFINE_CASE(pmu_multiplexing, turns_add_up_to_the_whole) {
  OnEachCoreType(rig, [](Trial& core) {
    const uint64_t iterations = core.IterationsFor(kPlainLoop, kManyTurns / 3);
    const Rivals rivals(core);
    core.Run(kPlainLoop, iterations);
    const auto [first, second] = rivals.Read();
    const uint64_t running = first.time_running + second.time_running;
    ExpectTurnsAddUp(core, "instructions:u summed over turns", iterations, first, second);
    core.Expect(first.time_running != 0 && second.time_running != 0, "one group never got a turn");
    // Changing turns takes time, in a guest tens of microseconds, that neither group is running.
    core.ExpectNear("instructions:u nanoseconds summed over turns", first.time_enabled, running,
                    Limit::kScaling);
  });
}

DEFINE_CASE(pmu_multiplexing, a_pinned_event_takes_no_turns) {
  OnEachCoreType(rig, [](Trial& core) {
    const uint64_t iterations = core.IterationsFor(kPlainLoop, kManyTurns / 3);
    std::vector<TestEvent> crowd;
    const size_t counters = core.OpenGroup("instructions:u", kTooManyEvents).size();
    while (crowd.size() <= counters) crowd.push_back(core.Open(core.Parse("instructions:u")));
    const TestEvent pinned = core.OpenPinned("instructions:u");
    core.ExpectNear("instructions:u pinned in a crowd", InstructionsOf(iterations),
                    core.Count(pinned, kPlainLoop, iterations), Limit::kSharedCounting);
  });
}

DEFINE_CASE(pmu_multiplexing, a_pinned_event_without_a_counter_reads_as_end_of_file) {
  OnEachCoreType(rig, [](Trial& core) {
    const size_t counters = core.OpenGroup("instructions:u", kTooManyEvents).size();
    std::vector<TestEvent> pinned;
    while (pinned.size() <= counters) pinned.push_back(core.OpenPinned("instructions:u"));
    core.Run(kPlainLoop, 1000);
    const auto at_end = [](const TestEvent& event) {
      const Result<CounterReading> reading = event.opened().Read();
      return !reading && reading.error().error_number == 0;
    };
    core.Expect(std::any_of(pinned.begin(), pinned.end(), at_end),
                fmt::format("{} pinned events all claim to count, on {} counters", pinned.size(),
                            counters));
  });
}

DEFINE_CASE(pmu_multiplexing, an_exclusive_event_counts_alone) {
  OnEachCoreType(rig, [](Trial& core) {
    const uint64_t iterations = core.IterationsFor(kPlainLoop, kManyTurns / 3);
    const TestEvent exclusive = core.Open(core.Parse("instructions:ue"));
    const TestEvent other = core.Open(core.Parse("instructions:u"));
    core.Run(kPlainLoop, iterations);
    ExpectTurnsAddUp(core, "instructions:u exclusive plus another", iterations, exclusive.Read(),
                     other.Read());
  });
}

DEFINE_HARDWARE_SUITE(pmu_migration, "Counts of a task that moves between CPUs and kinds of core");

DEFINE_CASE(pmu_migration, no_count_is_lost_between_cpus, .needs = {"cpus.two"}) {
  OnEachCoreType(rig, [](Trial& core) {
    const CpuList allowed = core.rig().cpus();
    const CpuList cpus = Intersection(
        allowed, core.type().pmu ? core.type().pmu->cpus().value_or(allowed) : allowed);
    constexpr uint64_t kHops = 8;
    const TestEvent counter = core.OpenPinned("instructions:u");
    for (uint64_t hop = 0; hop < kHops; ++hop) {
      // Spread over the list, so that a large machine's packages are crossed.
      core.task().MoveTo(cpus[hop % 2 == 0 ? hop / 2 % cpus.size() : cpus.size() - 1]);
      core.Run(kPlainLoop, kIterations);
    }
    core.ExpectNear("instructions:u across migrations", InstructionsOf(kHops * kIterations),
                    ReadUndisturbed(counter).values[0].value, Limit::kSharedCounting);
  });
}

DEFINE_CASE(pmu_migration, each_kind_of_core_counts_its_own_share, .needs = {"pmu.hybrid"}) {
  PreferHybridModel(rig);
  OnEachCoreType(rig, [](Trial& core) {
    const TestEvent counter = core.OpenPinned("instructions:u");
    // Shares of different sizes, so that counting the wrong one shows.
    uint64_t share = 0;
    uint64_t own = 0;
    for (const CoreType& type : CoreTypes(core.rig())) {
      core.task().MoveTo(type.cpu);
      core.Run(kPlainLoop, share += kIterations);
      if (type.cpu == core.type().cpu) own = share;
    }
    core.ExpectNear("instructions:u own share", InstructionsOf(own),
                    ReadUndisturbed(counter).values[0].value, Limit::kSharedCounting);
  });
}

}  // namespace perfrig
