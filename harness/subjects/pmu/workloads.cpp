#include "harness/subjects/pmu/workloads.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

#include <algorithm>

#include "harness/core/record/ring_buffer.h"

// A slot spans several cache lines, so that fetching a line's neighbour gains nothing.
struct alignas(256) ArenaSlot {
  alignas(64) uint32_t far_link;
  alignas(64) uint32_t near_link;
  alignas(64) uint32_t scratch;
};

extern "C" {
// Untouched, and so free, until a task prepares its own copy.
alignas(4096) ArenaSlot perfrig_arena[perfrig::kArenaSlots];

using Routine = uint64_t(uint64_t);
Routine PerfrigPlainLoop, PerfrigJumpLoop, PerfrigCallLoop, PerfrigSteadyLoop, PerfrigCoinLoop,
    PerfrigLoadLoop, PerfrigStoreLoop, PerfrigNearWalk, PerfrigFarWalk, PerfrigFlushArena,
    PerfrigSystemCallLoop;
extern const char perfrig_jump_1[], perfrig_jump_2[], perfrig_jump_3[], perfrig_landing_1[],
    perfrig_landing_2[], perfrig_call_site[], perfrig_callee[], perfrig_stores[],
    perfrig_stores_end[], perfrig_walk_load[];
}

namespace perfrig {
namespace {

constexpr uint64_t kNearSlots = 32;
constexpr uint64_t kStoredSlots = 4;
// No routine is longer.
constexpr uint64_t kRoutineSize = 128;

// The mock core: two instructions a cycle, at 2 GHz.
constexpr uint64_t kMispredictionCycles = 16;
constexpr uint64_t kMemoryCycles = 200;
constexpr Address kModelledKernelCode{0xffff'ffff'8100'0000};

// Sattolo's shuffle, which leaves one cycle through all the slots.
void Link(uint32_t ArenaSlot::*link, uint64_t slots) {
  const uint64_t offset = AddressOf(&(perfrig_arena[0].*link)) - AddressOf(perfrig_arena);
  for (uint64_t i = 0; i < slots; ++i) perfrig_arena[i].*link = i * sizeof(ArenaSlot) + offset;
  uint64_t random = 1;
  for (uint64_t i = slots - 1; i > 0; --i) {
    random = random * 6364136223846793005 + 1;
    std::swap(perfrig_arena[i].*link, perfrig_arena[(random >> 33) % i].*link);
  }
}

uint64_t LinkArena(uint64_t /*unused*/) {
  // From the start of its first page, whatever the size of a page.
  const uint64_t lead_in = Raw(AddressOf(perfrig_arena)) % PageSize();
  madvise(reinterpret_cast<void*>(AddressOf(perfrig_arena) - lead_in),
          sizeof perfrig_arena + lead_in, MADV_NOHUGEPAGE);
  Link(&ArenaSlot::far_link, kArenaSlots);
  Link(&ArenaSlot::near_link, kNearSlots);
  return 0;
}

uint64_t DoNothing(uint64_t /*unused*/) { return 0; }

// The latest first, and more than any PMU keeps.
std::vector<BranchEntry> Repeated(std::span<const BranchEntry> cycle) {
  std::vector<BranchEntry> history;
  while (history.size() < 128) history.insert(history.end(), cycle.rbegin(), cycle.rend());
  return history;
}

void ModelJumps(Work& work, uint64_t /*iterations*/) {
  work.branches = Repeated(JumpLoopBranches());
}

void ModelCalls(Work& work, uint64_t /*iterations*/) {
  const BranchEntry back{.from = AddressOf(perfrig_callee),
                         .to = AddressOf(perfrig_call_site) + 4,
                         .type = PERF_BR_RET};
  work.branches = Repeated(std::array{CallLoopCall(), back});
}

void ModelCoin(Work& work, uint64_t iterations) { work[Quantity::kBranchMisses] += iterations / 2; }

void ModelStores(Work& work, uint64_t /*iterations*/) {
  work.position.user_frames = {AddressOf(perfrig_stores)};
  for (uint64_t slot = 0; slot < kStoredSlots; ++slot) {
    work.accesses.push_back(
        {.address = AddressOf(&perfrig_arena[slot].scratch),
         .store = true,
         .data_src = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, HIT),
         .page_size = PageSize()});
  }
}

void ModelMisses(Work& work, uint64_t iterations) {
  work.position.user_frames = {WalkLoadInstruction()};
  work[Quantity::kL1Misses] = work[Quantity::kCacheReferences] = work[Quantity::kCacheMisses] =
      iterations;
  for (uint64_t slot = 0; slot < kArenaSlots; slot += 1001) {
    work.accesses.push_back(
        {.address = AddressOf(&perfrig_arena[slot].far_link),
         .latency = kMemoryCycles,
         .data_src = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(LVL, HIT),
         .page_size = PageSize()});
  }
}

Work Timed(Work work) {
  work[Quantity::kCycles] = work[Quantity::kInstructions] / 2 +
                            work[Quantity::kBranchMisses] * kMispredictionCycles +
                            work[Quantity::kCacheMisses] * kMemoryCycles;
  work.nanoseconds = work[Quantity::kCycles] / 2 + 1;
  return work;
}

}  // namespace

const Workload kPlainLoop{"plain_loop", PerfrigPlainLoop, 2};
const Workload kJumpLoop{"jump_loop", PerfrigJumpLoop, 7, 3, 0, 0, ModelJumps};
const Workload kCallLoop{"call_loop", PerfrigCallLoop, 5, 3, 0, 0, ModelCalls};
const Workload kSteadyLoop{"steady_loop", PerfrigSteadyLoop, 6, 2};
const Workload kCoinLoop{"coin_loop", PerfrigCoinLoop, 10, 2, 0, 0, ModelCoin};
const Workload kSystemCallLoop{"system_call_loop", PerfrigSystemCallLoop, 4, 1, 0, 0, nullptr, 150};
const Workload kLoadLoop{"load_loop", PerfrigLoadLoop, 6, 1, 4};
const Workload kStoreLoop{"store_loop", PerfrigStoreLoop, 6, 1, 0, kStoredSlots, ModelStores};
const Workload kNearWalk{"near_walk", PerfrigNearWalk, 3, 1, 1};
const Workload kFarWalk{"far_walk", PerfrigFarWalk, 3, 1, 1, 0, ModelMisses};

void Workload::Run(Task& task, uint64_t iterations) const {
  // Getting to the loop and back costs something on a real core too.
  constexpr uint64_t kOverhead = 40;
  Work work{.position = {.user_frames = {code().start}}};
  work[Quantity::kInstructions] = instructions * iterations + 5 * kOverhead;
  work[Quantity::kBranches] = branches * iterations + kOverhead;
  work[Quantity::kLoads] = loads * iterations + kOverhead;
  work[Quantity::kStores] = stores * iterations + kOverhead;
  if (elaborate != nullptr) elaborate(work, iterations);
  task.Execute(routine, iterations, Timed(work));
  if (modelled_kernel_instructions == 0) return;
  Work in_kernel{
      .position = {.user_frames = {code().start}, .kernel_frames = {kModelledKernelCode}}};
  in_kernel[Quantity::kInstructions] = modelled_kernel_instructions * iterations;
  task.Execute(DoNothing, 0, Timed(in_kernel));
}

CodeRange Workload::code() const { return {AddressOf(routine), AddressOf(routine) + kRoutineSize}; }

void PrepareArena(Task& task) { task.Execute(LinkArena); }

void FlushArena(Task& task) { task.Execute(PerfrigFlushArena, kArenaSlots); }

std::array<BranchEntry, 3> JumpLoopBranches() {
  return {{{.from = AddressOf(perfrig_jump_1),
            .to = AddressOf(perfrig_landing_1),
            .type = PERF_BR_UNCOND},
           {.from = AddressOf(perfrig_jump_2),
            .to = AddressOf(perfrig_landing_2),
            .type = PERF_BR_UNCOND},
           {.from = AddressOf(perfrig_jump_3),
            .to = AddressOf(PerfrigJumpLoop),
            .type = PERF_BR_COND}}};
}

BranchEntry CallLoopCall() {
  return {
      .from = AddressOf(perfrig_call_site), .to = AddressOf(perfrig_callee), .type = PERF_BR_CALL};
}

CodeRange StoreInstructions() { return {AddressOf(perfrig_stores), AddressOf(perfrig_stores_end)}; }

bool IsStoreTarget(Address address) {
  return std::any_of(perfrig_arena, perfrig_arena + kStoredSlots,
                     [&](ArenaSlot& slot) { return AddressOf(&slot.scratch) == address; });
}

Address WalkLoadInstruction() { return AddressOf(perfrig_walk_load); }

bool IsFarWalkLink(Address address) {
  const uint64_t offset = address - AddressOf(perfrig_arena);
  return offset < sizeof perfrig_arena && offset % sizeof(ArenaSlot) == 0;
}

}  // namespace perfrig
