// PERF_SAMPLE_DATA_SRC: where a memory access was served, and perf's words for it.
#pragma once

#include <cstdint>
#include <string>

#include "harness/core/base/flags.h"

namespace perfrig {

// The values are those of PERF_MEM_*, before shifting.
enum class MemOp : uint8_t { kNa = 1, kLoad = 2, kStore = 4, kPrefetch = 8, kExec = 16 };
enum class MemLevel : uint16_t {
  kNa = 1 << 0,
  kHit = 1 << 1,
  kMiss = 1 << 2,
  kL1 = 1 << 3,
  kLfb = 1 << 4,
  kL2 = 1 << 5,
  kL3 = 1 << 6,
  kLocalRam = 1 << 7,
  kRemoteRam1 = 1 << 8,
  kRemoteRam2 = 1 << 9,
  kRemoteCache1 = 1 << 10,
  kRemoteCache2 = 1 << 11,
  kIo = 1 << 12,
  kUncached = 1 << 13,
};
enum class MemSnoop : uint8_t { kNa = 1, kNone = 2, kHit = 4, kMiss = 8, kHitModified = 16 };
enum class MemLock : uint8_t { kNa = 1, kLocked = 2 };
enum class MemTlb : uint8_t {
  kNa = 1,
  kHit = 2,
  kMiss = 4,
  kL1 = 8,
  kL2 = 16,
  kWalker = 32,
  kFault = 64,
};
enum class MemLevelNumber : uint8_t {
  kUnset,
  kL1,
  kL2,
  kL3,
  kL4,
  kL2MissBuffer,
  kMemorySideCache,
  kL0,
  kUncached,
  kCxl,
  kIo,
  kAnyCache,
  kLfb,
  kRam,
  kPmem,
  kNa,
};
enum class MemSnoopExtra : uint8_t { kForward = 1, kPeer = 2 };
enum class MemBlock : uint8_t { kNa = 1, kData = 2, kAddress = 4 };
enum class MemHops : uint8_t { kUnset, kCore, kNode, kSocket, kBoard };

template <>
inline constexpr bool kIsFlagBit<MemOp> = true;
template <>
inline constexpr bool kIsFlagBit<MemLevel> = true;
template <>
inline constexpr bool kIsFlagBit<MemSnoop> = true;
template <>
inline constexpr bool kIsFlagBit<MemTlb> = true;
template <>
inline constexpr bool kIsFlagBit<MemSnoopExtra> = true;
template <>
inline constexpr bool kIsFlagBit<MemBlock> = true;

struct DataSource {
  static DataSource FromBits(uint64_t bits);
  uint64_t bits() const;

  Flags<MemOp> op;
  Flags<MemLevel> level;
  Flags<MemSnoop> snoop;
  Flags<MemLock> lock;
  Flags<MemTlb> tlb;
  MemLevelNumber level_number{};
  bool remote = false;
  Flags<MemSnoopExtra> snoop_extra;
  Flags<MemBlock> block;
  MemHops hops{};
  uint8_t region = 0;

  bool operator==(const DataSource&) const = default;
};

// Each field as perf words it. The last five are also report's sort keys mem, snoop, tlb, locked
// and blocked.
std::string MemOpText(const DataSource& source);     // "LOAD"
std::string MemLevelText(const DataSource& source);  // "Remote L4 hit"
std::string MemSnoopText(const DataSource& source);  // "HitM or Fwd"
std::string MemTlbText(const DataSource& source);    // "L1 or L2 hit"
std::string MemLockText(const DataSource& source);   // "Yes"
std::string MemBlockText(const DataSource& source);  // " Data", with perf's leading space

// What `script -F data_src` prints after the number, but never cut short:
// "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A".
std::string DataSourceText(const DataSource& source);

}  // namespace perfrig
