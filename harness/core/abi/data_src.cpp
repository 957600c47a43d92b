#include "harness/core/abi/data_src.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <span>
#include <string_view>

namespace perfrig {
namespace {

using Names = std::span<const std::string_view>;

// By bit number. A bit with no name is worded elsewhere.
constexpr auto kOpNames =
    std::to_array<std::string_view>({"N/A", "LOAD", "STORE", "PFETCH", "EXEC"});
constexpr auto kLevelNames = std::to_array<std::string_view>(
    {"", "", "", "L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
     "Remote RAM (2 hops)", "Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached"});
constexpr auto kSnoopNames =
    std::to_array<std::string_view>({"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"});
constexpr auto kTlbNames =
    std::to_array<std::string_view>({"N/A", "", "", "L1", "L2", "Walker", "Fault"});

// By value.
constexpr auto kLevelNumberNames = std::to_array<std::string_view>(
    {"", "L1", "L2", "L3", "L4", "L2 MHB", "Memory-side Cache", "L0", "Uncached", "CXL", "I/O",
     "Any cache", "LFB/MAB", "RAM", "PMEM", ""});
constexpr auto kHopNames = std::to_array<std::string_view>(
    {"", "core, same node ", "node, same socket ", "socket, same board ", "board ", "5 hops ",
     "6 hops ", "7 hops "});

// Calls `visit(field, width)` from the lowest bits up.
void ForEachField(auto& source, auto visit) {
  visit(source.op, 5);
  visit(source.level, 14);
  visit(source.snoop, 5);
  visit(source.lock, 2);
  visit(source.tlb, 7);
  visit(source.level_number, 4);
  visit(source.remote, 1);
  visit(source.snoop_extra, 2);
  visit(source.block, 3);
  visit(source.hops, 3);
  visit(source.region, 5);
}

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>;

constexpr uint64_t Mask(int width) { return (uint64_t{1} << width) - 1; }

std::string Alternatives(uint64_t bits, Names names) {
  std::string text;
  for (size_t bit = 0; bit < names.size(); ++bit) {
    if ((bits >> bit & 1) == 0 || names[bit].empty()) continue;
    if (!text.empty()) text += " or ";
    text += names[bit];
  }
  return text;
}

std::string OrNotAvailable(const std::string& text) { return text.empty() ? "N/A" : text; }

}  // namespace

DataSource DataSource::FromBits(uint64_t bits) {
  DataSource source;
  ForEachField(source, [&]<typename T>(T& field, int width) {
    field = std::bit_cast<T>(static_cast<BitsOf<T>>(bits & Mask(width)));
    bits >>= width;
  });
  return source;
}

uint64_t DataSource::bits() const {
  uint64_t bits = 0;
  int shift = 0;
  ForEachField(*this, [&]<typename T>(const T& field, int width) {
    bits |= (std::bit_cast<BitsOf<T>>(field) & Mask(width)) << shift;
    shift += width;
  });
  return bits;
}

std::string MemOpText(const DataSource& source) {
  const size_t first = std::countr_zero(source.op.bits());
  return std::string(first < kOpNames.size() ? kOpNames[first] : "No");
}

std::string MemLevelText(const DataSource& source) {
  std::string_view outcome = source.level.Has(MemLevel::kMiss) ? "miss" : "";
  if (source.level.Has(MemLevel::kHit)) outcome = "hit";
  // The level's number supersedes the older set of bits.
  const std::string_view numbered = kLevelNumberNames[Raw(source.level_number) & Mask(4)];
  if (!numbered.empty()) {
    return fmt::format("{}{}{} {}", source.remote ? "Remote " : "",
                       kHopNames[Raw(source.hops) & Mask(3)], numbered, outcome);
  }
  const std::string levels = Alternatives(source.level.bits(), kLevelNames);
  return levels.empty() ? "N/A" : fmt::format("{} {}", levels, outcome);
}

std::string MemSnoopText(const DataSource& source) {
  return OrNotAvailable(
      Alternatives(source.snoop.bits() | source.snoop_extra.bits() << 5, kSnoopNames));
}

std::string MemTlbText(const DataSource& source) {
  return fmt::format("{}{}{}", OrNotAvailable(Alternatives(source.tlb.bits(), kTlbNames)),
                     source.tlb.Has(MemTlb::kHit) ? " hit" : "",
                     source.tlb.Has(MemTlb::kMiss) ? " miss" : "");
}

std::string MemLockText(const DataSource& source) {
  if (source.lock.Has(MemLock::kNa)) return "N/A";
  return source.lock.Has(MemLock::kLocked) ? "Yes" : "No";
}

std::string MemBlockText(const DataSource& source) {
  if (source.block.empty() || source.block.Has(MemBlock::kNa)) return " N/A";
  return fmt::format("{}{}", source.block.Has(MemBlock::kData) ? " Data" : "",
                     source.block.Has(MemBlock::kAddress) ? " Addr" : "");
}

std::string DataSourceText(const DataSource& source) {
  return fmt::format("|OP {}|LVL {}|SNP {}|TLB {}|LCK {}|BLK {}", MemOpText(source),
                     MemLevelText(source), MemSnoopText(source), MemTlbText(source),
                     MemLockText(source), MemBlockText(source));
}

}  // namespace perfrig
