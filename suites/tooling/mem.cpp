// fixtures/decoding/mem.yaml has the same sources, and many more, as tools print them.
#include "harness/core/abi/data_src.h"
#include "harness/subjects/tool/tool_rig.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(mem, "Where memory accesses were served, in words and in sums", .on = kCore | kPerf);

DEFINE_CASE(mem, snoop_then_level_text, .on = kCore) {
  using Level = MemLevelNumber;
  const std::pair<DataSource, std::string_view> sources[] = {
      {{.level = MemLevel::kHit, .level_number = Level::kL4}, "N/AL4 hit"},
      {{.level = MemLevel::kHit, .level_number = Level::kL4, .remote = true}, "N/ARemote L4 hit"},
      {{.level = MemLevel::kMiss, .level_number = Level::kPmem}, "N/APMEM miss"},
      {{.level = MemLevel::kMiss, .level_number = Level::kPmem, .remote = true},
       "N/ARemote PMEM miss"},
      {{.level = MemLevel::kMiss,
        .level_number = Level::kRam,
        .remote = true,
        .snoop_extra = MemSnoopExtra::kForward},
       "FwdRemote RAM miss"},
  };
  for (const auto& [source, text] : sources) {
    EXPECT_EQ(MemSnoopText(source) + MemLevelText(source), text);
  }
}

}  // namespace
}  // namespace perfrig
