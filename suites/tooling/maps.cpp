// Merging a map in has no record of its own. fixtures/resolution/maps.yaml has the other cases.
#include "harness/core/machine/map_set.h"
#include "harness/core/symbols/dso.h"
#include "harness/subjects/tool/tool_rig.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(maps, "The maps of an address space, as they overlap", .on = kCore | kPerf);

class NamedMaps {
 public:
  Map Of(const std::string& name, uint64_t start, uint64_t end, uint64_t offset = 0) {
    Dso& dso = dsos_.try_emplace(name, DsoIdentity{.name = name}).first->second;
    return {Address{start}, Address{end}, FileOffset{offset}, &dso};
  }

  // Three programs with gaps between them.
  MapSet BpfPrograms() {
    MapSet maps;
    maps.Insert(Of("bpf_prog_1", 200, 300));
    maps.Insert(Of("bpf_prog_2", 500, 600));
    maps.Insert(Of("bpf_prog_3", 800, 900));
    return maps;
  }

 private:
  std::map<std::string, Dso> dsos_;
};

// A line for each map, in decimal: "START-END OWNER+OFFSET".
std::string List(const MapSet& maps) {
  std::string text;
  for (const Map& map : maps.ToVector()) {
    text += fmt::format("{}-{} {}+{}\n", map.start, map.end, map.dso->name(), map.offset);
  }
  return text;
}

DEFINE_CASE(maps, merge_in, .on = kCore) {
  NamedMaps named;
  MapSet maps = named.BpfPrograms();
  const std::string seven_maps =
      "100-200 kcore1+0\n"
      "200-300 bpf_prog_1+0\n"
      "300-500 kcore1+200\n"
      "500-600 bpf_prog_2+0\n"
      "600-800 kcore1+500\n"
      "800-900 bpf_prog_3+0\n"
      "900-1000 kcore1+800\n";

  maps.MergeIn(named.Of("kcore1", 100, 1000));
  EXPECT_EQ(List(maps), seven_maps);

  maps.MergeIn(named.Of("kcore2", 550, 570));
  EXPECT_EQ(List(maps), seven_maps);

  maps.MergeIn(named.Of("kcore3", 880, 1100));
  EXPECT_EQ(List(maps), seven_maps + "1000-1100 kcore3+120\n");
}

DEFINE_CASE(maps, merge_in_of_an_exact_gap_leaves_no_sliver, .on = kCore) {
  NamedMaps named;
  MapSet maps = named.BpfPrograms();
  maps.MergeIn(named.Of("gap", 300, 500, 7));
  maps.MergeIn(named.Of("twin", 800, 900));
  maps.MergeIn(named.Of("both_ends_inside", 599, 801));
  EXPECT_EQ(List(maps),
            "200-300 bpf_prog_1+0\n"
            "300-500 gap+7\n"
            "500-600 bpf_prog_2+0\n"
            "600-800 both_ends_inside+1\n"
            "800-900 bpf_prog_3+0\n");
}

DEFINE_CASE(maps, merge_in_reaches_both_ends_of_the_address_space, .on = kCore) {
  NamedMaps named;
  MapSet maps;
  maps.MergeIn(named.Of("middle", 1, UINT64_MAX - 1));
  maps.MergeIn(named.Of("empty", 0, 0));
  maps.MergeIn(named.Of("all", 0, UINT64_MAX));
  EXPECT_EQ(List(maps),
            "0-1 all+0\n"
            "1-18446744073709551614 middle+0\n"
            "18446744073709551614-18446744073709551615 all+18446744073709551614\n");
}

}  // namespace
}  // namespace perfrig
