// What some PMUs add to a sample: the last branches, and the load or store that was picked.
#include <linux/perf_event.h>

#include "harness/subjects/pmu/rich_samples.h"
#include "harness/subjects/pmu/trial.h"

namespace perfrig {
namespace {

BranchHistory Joined(const std::vector<BranchHistory>& histories) {
  BranchHistory all;
  for (const BranchHistory& history : histories)
    all.insert(all.end(), history.begin(), history.end());
  return all;
}

bool SameBranch(const BranchEntry& a, const BranchEntry& b) {
  return a.from == b.from && a.to == b.to;
}

// Its place in the jump loop, or -1.
int JumpNumber(const BranchEntry& entry) {
  const auto jumps = JumpLoopBranches();
  for (int i = 0; i < std::ssize(jumps); ++i) {
    if (SameBranch(entry, jumps[i])) return i;
  }
  return -1;
}

}  // namespace

DEFINE_HARDWARE_SUITE(pmu_branch_stack, "Branch stacks", "pmu.branch_stack");

DEFINE_CASE(pmu_branch_stack, entries_are_the_branches_taken) {
  OnEachCoreType(rig, [](Trial& core) {
    core.ExpectMost("cycles:u branch entries of the loop",
                    Joined(SampleBranches(core, kJumpLoop, BranchOption::kAny)),
                    [](const BranchEntry& entry) { return JumpNumber(entry) >= 0; });
  });
}

DEFINE_CASE(pmu_branch_stack, the_latest_branch_comes_first) {
  OnEachCoreType(rig, [](Trial& core) {
    std::vector<std::pair<int, int>> neighbours;
    for (const BranchHistory& history : SampleBranches(core, kJumpLoop, BranchOption::kAny)) {
      for (size_t i = 1; i < history.size(); ++i) {
        neighbours.emplace_back(JumpNumber(history[i]), JumpNumber(history[i - 1]));
      }
    }
    core.ExpectMost("cycles:u branch entries in order", neighbours, [](std::pair<int, int> pair) {
      return pair.first >= 0 && pair.second == (pair.first + 1) % 3;
    });
  });
}

DEFINE_CASE(pmu_branch_stack, a_call_filter_keeps_only_calls) {
  OnEachCoreType(rig, [](Trial& core) {
    core.ExpectMost("cycles:u branch entries that are the call",
                    Joined(SampleBranches(core, kCallLoop, BranchOption::kAnyCall)),
                    [](const BranchEntry& entry) { return SameBranch(entry, CallLoopCall()); });
  });
}

DEFINE_HARDWARE_SUITE(pmu_memory, "Memory sampling: addresses, data sources and page sizes",
                      "pmu.memory_sampling");

DEFINE_CASE(pmu_memory, a_store_has_its_instruction_address_and_page_size) {
  OnEachCoreType(rig, [](Trial& core) {
    const std::vector<Sample> samples = SampleStores(core);
    core.ExpectMost("mem-stores:upp samples on a store", samples,
                    [](const Sample& sample) { return StoreInstructions().Contains(sample.ip); });
    core.ExpectMost("mem-stores:upp samples with the address", samples,
                    [](const Sample& sample) { return IsStoreTarget(sample.addr); });
    core.ExpectMost("mem-stores:upp samples with the page size", samples,
                    [](const Sample& sample) { return sample.data_page_size == PageSize(); });
  });
}

DEFINE_CASE(pmu_memory, a_missing_load_has_its_address_latency_and_source) {
  OnEachCoreType(rig, [](Trial& core) {
    const std::vector<Sample> samples = SampleMissingLoads(core);
    core.ExpectMost("mem-loads:upp samples with the load and its address", samples,
                    [](const Sample& sample) {
                      return sample.ip == WalkLoadInstruction() && IsFarWalkLink(sample.addr);
                    });
    core.ExpectMost("mem-loads:upp samples that are loads with a latency", samples,
                    [](const Sample& sample) {
                      return (sample.data_src & PERF_MEM_S(OP, LOAD)) != 0 && sample.weight > 0;
                    });
    constexpr uint64_t kL1Hit = PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, HIT);
    core.ExpectMost(
        "mem-loads:upp samples from beyond L1", samples,
        [](const Sample& sample) { return (sample.data_src & kL1Hit) != kL1Hit; },
        Limit::kCachedSamples);
  });
}

}  // namespace perfrig
