// The stages of a histogram, which no command shows. fixtures/arithmetic/hists.yaml has the
// results.
#include "harness/core/analysis/histogram.h"
#include "harness/core/analysis/replay.h"
#include "harness/subjects/tool/tool_rig.h"
#include "harness/subjects/tool_fixtures/machine_library.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(hists, "Samples summed by sort key, filtered and ordered", .on = kCore | kPerf);

constexpr Address kMain{0x400000 + 700};
constexpr Address kMalloc{0x500000 + 700};
constexpr Address kFree{0x500000 + 800};

Result<FakeMachine> ThreeProcesses() {
  const FixtureFiles shipped = PERFRIG_TRY(FixtureFiles::Load());
  return *PERFRIG_TRY(MachineLibrary::Load(shipped)).Find("three_processes");
}

struct Profile {
  std::unique_ptr<Replay> replay;  // Owns the machine.
  Histogram histogram;
};

// Through the production writer and reader, and neither collapsed nor sorted yet.
Result<Profile> ProfileOf(ToolRig& rig, const FakeMachine& machine) {
  PERFRIG_TRY(rig.Install(machine));
  auto replay = PERFRIG_TRY(Replay::Open({rig.Path(kRecordingName), {.symfs = rig.Path()}}));
  Histogram histogram(replay->machine(), {.keys = PERFRIG_TRY(ParseSortKeys("comm,dso,sym"))});
  while (replay->Next()) histogram.Add(replay->sampled());
  PERFRIG_TRY(replay->status());
  return Profile{std::move(replay), std::move(histogram)};
}

DEFINE_CASE(hists, entries_print_before_and_after_collapsing_and_sorting, .on = kCore) {
  FakeMachine machine = ASSERT_OK(ThreeProcesses());
  machine.AddSample(Pid{300}, kMain, 5);
  machine.AddSample(Pid{100}, kMalloc, 4);
  machine.Mmap(Pid{400}, Address{0x500000}, 0x100000, "libc");
  machine.AddSample(Pid{400}, kMalloc, 3);
  machine.Comm(Pid{400}, "perf");  // Its first name, which its earlier sample gets too.
  Profile profile = ASSERT_OK(ProfileOf(rig, machine));

  EXPECT_EQ(profile.histogram.ToString(),
            "5 1 bash bash [.] main\n"
            "4 1 perf libc [.] malloc\n"
            "3 1 perf libc [.] malloc\n");
  profile.histogram.Collapse();
  EXPECT_EQ(profile.histogram.ToString(),
            "5 1 bash bash [.] main\n"
            "7 2 perf libc [.] malloc\n");
  profile.histogram.Sort();
  EXPECT_EQ(profile.histogram.ToString(),
            "7 2 perf libc [.] malloc\n"
            "5 1 bash bash [.] main\n");
}

DEFINE_CASE(hists, linking_pairs_equal_keys_and_keeps_the_rest, .on = kCore) {
  FakeMachine before = ASSERT_OK(ThreeProcesses());
  FakeMachine after = before;
  before.AddSample(Pid{100}, kMalloc, 1);
  before.AddSample(Pid{100}, kMain, 2);
  after.AddSample(Pid{300}, kMain, 3);
  after.AddSample(Pid{200}, kMalloc, 4);
  after.AddSample(Pid{200}, kFree, 5);
  Profile first = ASSERT_OK(ProfileOf(rig, before));
  Profile second = ASSERT_OK(ProfileOf(rig, after));
  first.histogram.Collapse();
  second.histogram.Collapse();

  std::string periods;
  for (const LinkedEntries& linked : LinkHistograms({{&first.histogram, &second.histogram}})) {
    for (const HistogramEntry* entry : linked.entries) {
      periods += entry ? std::to_string(entry->self) : "-";
    }
    periods += ' ';
  }
  EXPECT_EQ(periods, "14 2- -3 -5 ");
}

}  // namespace
}  // namespace perfrig
