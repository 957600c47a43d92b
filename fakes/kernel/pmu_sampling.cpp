#include "fakes/kernel/pmu_sampling.h"

#include <linux/perf_event.h>

#include <algorithm>

namespace perfrig {
namespace {

BranchSampleType FiltersThatKeep(const BranchEntry& branch) {
  using enum BranchOption;
  switch (branch.type) {
    case PERF_BR_COND:
      return kAny | kConditional;
    case PERF_BR_IND:
      return kAny | kIndirectJump;
    case PERF_BR_CALL:
      return kAny | kAnyCall | kCall | kCallStack;
    case PERF_BR_IND_CALL:
      return kAny | kAnyCall | kIndirectCall | kCallStack;
    case PERF_BR_RET:
      return kAny | kAnyReturn;
    default:
      return kAny;
  }
}

BranchOption LevelOf(const BranchEntry& branch) {
  return static_cast<int64_t>(branch.to) < 0 ? BranchOption::kKernel : BranchOption::kUser;
}

}  // namespace

std::vector<BranchEntry> RecordedBranches(const PmuBinding& binding, const Attr& attr,
                                          const Work& work, const Faults& faults) {
  BranchSampleType filter = attr.branch_sample_type;
  if (faults.Has("branch-filter-ignored")) filter |= BranchOption::kAny;
  std::vector<BranchEntry> recorded;
  for (BranchEntry branch : work.branches) {
    if (recorded.size() == binding.pmu->branch_records) break;
    if (!filter.Has(FiltersThatKeep(branch)) || !filter.Has(LevelOf(branch))) continue;
    if (!filter.Has(BranchOption::kTypeSave)) branch.type = PERF_BR_UNKNOWN;
    if (filter.Has(BranchOption::kNoCycles)) branch.cycles = 0;
    if (filter.Has(BranchOption::kNoFlags)) branch.predicted = branch.mispredicted = 0;
    recorded.push_back(branch);
  }
  if (faults.Has("branch-stack-reversed")) std::reverse(recorded.begin(), recorded.end());
  return recorded;
}

const SampledAccess* PickAccess(const PmuBinding& binding, const Attr& attr, const Work& work,
                                uint64_t serial) {
  if (binding.event == nullptr || !binding.event->samples_memory || attr.precise_ip == 0) {
    return nullptr;
  }
  const bool stores = binding.event->counts == Quantity::kStores;
  const uint64_t least_latency = stores ? 0 : attr.config1;  // The "ldlat" term.
  std::vector<const SampledAccess*> eligible;
  for (const SampledAccess& access : work.accesses) {
    if (access.store == stores && access.latency >= least_latency) eligible.push_back(&access);
  }
  return eligible.empty() ? nullptr : eligible[serial % eligible.size()];
}

}  // namespace perfrig
