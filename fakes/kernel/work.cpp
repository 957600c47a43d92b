#include "fakes/kernel/work.h"

namespace perfrig {

Work Work::Typical(uint64_t nanoseconds, CodePosition position) {
  Work work{.nanoseconds = nanoseconds, .position = std::move(position)};
  work[Quantity::kCycles] = 2 * nanoseconds;
  work[Quantity::kInstructions] = 3 * nanoseconds;
  work[Quantity::kBranches] = work[Quantity::kInstructions] / 5;
  work[Quantity::kBranchMisses] = work[Quantity::kBranches] / 50;
  work[Quantity::kLoads] = work[Quantity::kInstructions] / 4;
  work[Quantity::kStores] = work[Quantity::kInstructions] / 10;
  work[Quantity::kL1Misses] = work[Quantity::kLoads] / 25;
  work[Quantity::kCacheReferences] = work[Quantity::kL1Misses] / 3;
  work[Quantity::kCacheMisses] = work[Quantity::kCacheReferences] / 10;
  return work;
}

}  // namespace perfrig
