// What a task of the mock kernel does, told to the kernel by whoever plays that task.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/abi/branch_entry.h"
#include "harness/core/abi/constants.h"

namespace perfrig {

// Where a task is, as far as a sample can tell.
struct CodePosition {
  CpuMode mode() const { return kernel_frames.empty() ? CpuMode::kUser : CpuMode::kKernel; }
  Address ip() const {
    const auto& frames = kernel_frames.empty() ? user_frames : kernel_frames;
    return frames.empty() ? Address{} : frames.front();
  }

  std::vector<Address> user_frames;         // The instruction, then the return addresses.
  std::vector<Address> kernel_frames;       // Likewise. Empty while the task is in user mode.
  std::array<uint64_t, 64> registers = {};  // By the architecture's PERF_REG_ numbers.
  std::vector<std::byte> stack;             // From the user stack pointer up.
};

// Something that hardware can count.
enum class Quantity : uint8_t {
  kCycles,
  kInstructions,
  kBranches,
  kBranchMisses,
  kLoads,
  kStores,
  kL1Misses,
  kCacheReferences,
  kCacheMisses,
};
inline constexpr auto kQuantityNames =
    std::to_array<std::string_view>({"cycles", "instructions", "branches", "branch-misses", "loads",
                                     "stores", "l1-misses", "cache-references", "cache-misses"});

// A load or store that memory sampling can pick.
struct SampledAccess {
  Address address{};
  bool store = false;
  uint64_t latency = 0;  // Cycles.
  uint64_t data_src = 0;
  uint64_t page_size = 4096;
};

// A stretch of execution at one position. Its amounts are spread evenly over its time.
struct Work {
  // An ordinary program on a 2 GHz core.
  static Work Typical(uint64_t nanoseconds, CodePosition position = {});

  uint64_t& operator[](Quantity quantity) { return amounts[Raw(quantity)]; }
  uint64_t operator[](Quantity quantity) const { return amounts[Raw(quantity)]; }

  uint64_t nanoseconds = 0;
  std::array<uint64_t, kQuantityNames.size()> amounts = {};
  CodePosition position;
  std::vector<BranchEntry> branches;    // The latest first.
  std::vector<SampledAccess> accesses;  // Successive samples take them in turn.
};

// As attr.bp_type has them.
enum class AccessKind : uint32_t { kRead = 1, kWrite = 2, kExecute = 4 };

// An access that a breakpoint can catch.
struct MemoryAccess {
  AccessKind kind = AccessKind::kWrite;
  Address address{};
  uint64_t size = 1;
};

// A new or changed part of an address space.
struct TaskMapping {
  Address start{};
  uint64_t size = 0;
  FileOffset offset{};
  uint32_t protection = 0;  // PROT_ bits.
  uint32_t flags = 0;       // MAP_SHARED or MAP_PRIVATE, and MAP_LOCKED.
  std::string path = "//anon";
  uint32_t device_major = 0;
  uint32_t device_minor = 0;
  uint64_t inode = 0;
  std::vector<std::byte> build_id;
};

}  // namespace perfrig
