#include "harness/core/abi/data_src.h"

#include <gtest/gtest.h>
#include <linux/perf_event.h>
#include <rapidcheck/gtest.h>

namespace perfrig {
namespace {

TEST(DataSourceTest, FieldsAreWhereTheKernelsHeaderHasThem) {
  const DataSource source{MemOp::kStore,
                          MemLevel::kMiss | MemLevel::kUncached,
                          MemSnoop::kHitModified,
                          MemLock::kLocked,
                          MemTlb::kFault,
                          MemLevelNumber::kPmem,
                          true,
                          MemSnoopExtra::kForward,
                          MemBlock::kAddress,
                          MemHops::kBoard};
  EXPECT_EQ(source.bits(), PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, UNC) |
                               PERF_MEM_S(SNOOP, HITM) | PERF_MEM_S(LOCK, LOCKED) |
                               PERF_MEM_S(TLB, OS) | PERF_MEM_S(LVLNUM, PMEM) |
                               PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(SNOOPX, FWD) |
                               PERF_MEM_S(BLK, ADDR) | PERF_MEM_S(HOPS, 3));
}

RC_GTEST_PROP(DataSourceTest, KeepsEveryDefinedBit, (uint64_t bits)) {
  RC_ASSERT(DataSource::FromBits(bits).bits() == bits % (uint64_t{1} << 51));
}

TEST(DataSourceTest, WordsTheSnoopAndTheLevel) {
  using enum MemLevel;
  using Number = MemLevelNumber;
  const std::pair<DataSource, const char*> rows[] = {
      {{.level = kHit, .level_number = Number::kL4}, "N/AL4 hit"},
      {{.level = kHit, .level_number = Number::kL4, .remote = true}, "N/ARemote L4 hit"},
      {{.level = kMiss, .level_number = Number::kPmem}, "N/APMEM miss"},
      {{.level = kMiss, .level_number = Number::kPmem, .remote = true}, "N/ARemote PMEM miss"},
      {{.level = kMiss,
        .level_number = Number::kRam,
        .remote = true,
        .snoop_extra = MemSnoopExtra::kForward},
       "FwdRemote RAM miss"},
      {{.level = kHit | kL1 | kL2, .snoop = MemSnoop::kHit, .snoop_extra = MemSnoopExtra::kPeer},
       "Hit or PeerL1 or L2 hit"},
      {{.level = kHit, .level_number = Number::kL2, .remote = true, .hops = MemHops::kCore},
       "N/ARemote core, same node L2 hit"}};
  for (const auto& [source, text] : rows)
    EXPECT_EQ(MemSnoopText(source) + MemLevelText(source), text);
}

TEST(DataSourceTest, WordsAWholeLoad) {
  EXPECT_EQ(DataSourceText(DataSource::FromBits(0x68100142)),
            "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A");
}

}  // namespace
}  // namespace perfrig
