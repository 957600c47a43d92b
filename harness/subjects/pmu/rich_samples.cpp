#include "harness/subjects/pmu/rich_samples.h"

namespace perfrig {
namespace {

constexpr SampleType kMemoryFields = SampleField::kIp | SampleField::kAddr | SampleField::kWeight |
                                     SampleField::kDataSrc | SampleField::kDataPageSize;

void KeepSamplesIn(const Workload& workload, TestEvent& event, std::vector<Sample>& samples) {
  for (const Sample& sample : event.Samples()) {
    if (workload.code().Contains(sample.ip)) samples.push_back(sample);
  }
}

}  // namespace

std::vector<BranchHistory> SampleBranches(TestCore& core, const Workload& loop,
                                          BranchOption filter) {
  // Few enough that the deepest stacks fit the ring.
  const SamplingPlan plan = core.PlanSamples(loop, 12);
  Attr attr = core.Parse("cycles:u");
  attr.branch_sample_type = filter | BranchOption::kUser;
  TestEvent event =
      core.OpenSampling(attr, plan.period, SampleField::kIp | SampleField::kBranchStack);
  core.Run(loop, plan.iterations);
  ReadUndisturbed(event);
  std::vector<BranchHistory> histories;
  for (const Sample& sample : event.Samples()) {
    if (loop.code().Contains(sample.ip) && !sample.branches.entries.empty()) {
      histories.push_back(sample.branches.entries.ToVector());
    }
  }
  return histories;
}

std::vector<Sample> SampleStores(TestCore& core) {
  PrepareArena(core.task());
  TestEvent event = core.OpenSampling(core.ParseAlias("mem-stores", "upp"), 10'007, kMemoryFields);
  core.Run(kStoreLoop, 1'000'000);
  ReadUndisturbed(event);
  std::vector<Sample> samples;
  KeepSamplesIn(kStoreLoop, event, samples);
  return samples;
}

// The PMU tags only some loads, so this takes several walks.
std::vector<Sample> SampleMissingLoads(TestCore& core) {
  PrepareArena(core.task());
  // Since Golden Cove the event works only behind a helper.
  Attr attr = core.ParseAlias("mem-loads", "upp");
  attr.sample_period = 211;
  attr.sample_type = kMemoryFields;
  const TestEvent leader =
      core.Open(core.type().HasAlias("mem-loads-aux") ? core.ParseAlias("mem-loads-aux", "u")
                                                      : core.Parse("dummy:u"));
  TestEvent event = core.Open(attr, Target(core.task()).In(leader));
  event.Map(8);
  std::vector<Sample> samples;
  for (int walk = 0; walk < 8; ++walk) {
    FlushArena(core.task());
    core.Run(kFarWalk, kArenaSlots);
    KeepSamplesIn(kFarWalk, event, samples);
  }
  return samples;
}

}  // namespace perfrig
