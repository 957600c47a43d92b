// Loops in assembly whose every iteration retires known numbers of instructions, branches, loads
// and stores, on x86-64 and arm64 alike.
#pragma once

#include <array>
#include <string_view>

#include "harness/subjects/kernel/task.h"

namespace perfrig {

struct CodeRange {
  bool Contains(Address address) const { return address >= start && address < end; }

  Address start{};
  Address end{};
};

struct Workload {
  // On the mock kernel, the task is said to have done what the loop would.
  void Run(Task& task, uint64_t iterations) const;
  // The loop, and no other code that runs meanwhile.
  CodeRange code() const;

  std::string_view name;
  uint64_t (*routine)(uint64_t);
  // In each iteration, in user mode.
  uint64_t instructions = 0;
  uint64_t branches = 1;
  uint64_t loads = 0;
  uint64_t stores = 0;
  // For the mock kernel: adds what the counts above do not say.
  void (*elaborate)(Work& work, uint64_t iterations) = nullptr;
  uint64_t modelled_kernel_instructions = 0;
};

extern const Workload kPlainLoop;
extern const Workload kJumpLoop;  // Takes the three branches of JumpLoopBranches().
extern const Workload kCallLoop;  // Makes the call of CallLoopCall().
// Each has one branch that is always taken, or taken at random. Their counts are not exact.
extern const Workload kSteadyLoop;
extern const Workload kCoinLoop;
extern const Workload kSystemCallLoop;
// These four need PrepareArena(). The near walk stays within 32 cache lines. The far one visits
// kArenaSlots of them in random order, so after FlushArena() each of that many steps misses.
extern const Workload kLoadLoop;
extern const Workload kStoreLoop;
extern const Workload kNearWalk;
extern const Workload kFarWalk;

inline constexpr uint64_t kArenaSlots = 16384;

void PrepareArena(Task& task);
// Empties every cache of the far walk's lines, however large the caches are.
void FlushArena(Task& task);

// In the order in which they are taken.
std::array<BranchEntry, 3> JumpLoopBranches();
BranchEntry CallLoopCall();

CodeRange StoreInstructions();
bool IsStoreTarget(Address address);
Address WalkLoadInstruction();
bool IsFarWalkLink(Address address);

}  // namespace perfrig
