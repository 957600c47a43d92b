// The attr that each kind of event string makes. The numbers are those of perf_event_open(2), and
// the spellings those of perf-list(1).
#include <absl/strings/str_split.h>

#include "harness/subjects/measuring/mock_session.h"
#include "harness/subjects/measuring/opened_events.h"
#include "harness/suite/define.h"

namespace perfrig {

DEFINE_SUITE(event_strings, "The attrs that event strings make, on each kind of hardware",
             .on = kCore | kPerf, .needs = {kRunsOnMock});

namespace {

using Events = std::vector<ExpectedEvent>;
using Names = std::vector<std::string>;

// Up to 6.12, perf leaves guests out of most events unless it is told otherwise.
constexpr std::string_view kCounting =
    "cpus=any disabled inherit enable_on_exec read.TOTAL_TIME_ENABLED read.TOTAL_TIME_RUNNING "
    "?read.ID ?read.GROUP ?IDENTIFIER ?exclude_guest";
const std::string kMember = " -disabled -enable_on_exec";

// With a PMU that takes every generic event, in any number.
MockSession OnBoundlessPmu(ToolRig& rig) {
  MockSession session{rig};
  PmuModel& pmu =
      (session.options.hardware = HardwareWithoutGenericAliases(rig, "intel")).pmus.at(0);
  pmu.counters = 200;
  for (uint64_t number = 0; number < 10; ++number)
    pmu.events.push_back({.config = 0xff00, .generic = number});
  for (uint64_t number = 0; number < 7 * 3 * 2; ++number) {
    pmu.events.push_back(
        {.config = 0xff00, .cache = number / 6 | (number / 2 % 3) << 8 | (number % 2) << 16});
  }
  return session;
}

MockSession On(ToolRig& rig, std::string_view hardware) {
  MockSession session{rig};
  session.options.hardware = HardwareWithoutGenericAliases(rig, hardware);
  return session;
}

// Each label is the event's string.
void ExpectStatOpens(MockSession session, const Events& events) {
  std::string command = "stat";
  for (const ExpectedEvent& event : events) command += " -e " + event.label;
  ASSERT_OK(session.Run(command));
  ExpectOpened(session.calls, kCounting, events);
}

// Each entry has the spellings of the event with its number.
Events Numbered(int type, const Names& entries) {
  Events events;
  for (size_t config = 0; config < entries.size(); ++config) {
    for (const std::string& name : Names(absl::StrSplit(entries[config], ' ', absl::SkipEmpty()))) {
      events.push_back({name, fmt::format("type={} config={:#x}", type, config)});
    }
  }
  return events;
}

DEFINE_CASE(event_strings, hardware_and_software_names) {
  Events events = Numbered(0, {"cycles cpu-cycles", "instructions", "cache-references",
                               "cache-misses", "branches branch-instructions", "branch-misses",
                               "bus-cycles", "stalled-cycles-frontend idle-cycles-frontend",
                               "stalled-cycles-backend idle-cycles-backend", "ref-cycles"});
  const Events software =
      Numbered(1, {"cpu-clock", "task-clock", "page-faults faults", "context-switches cs",
                   "cpu-migrations migrations", "minor-faults", "major-faults", "alignment-faults",
                   "emulation-faults", "dummy", "", "cgroup-switches"});
  events.insert(events.end(), software.begin(), software.end());
  ExpectStatOpens(OnBoundlessPmu(rig), events);
}

DEFINE_CASE(event_strings, cache_names) {
  // With the operations that each cache has: load, store, prefetch.
  const std::pair<std::string, std::string_view> caches[] = {
      {"L1-dcache", "012"}, {"L1-icache", "02"}, {"LLC", "012"}, {"dTLB", "012"},
      {"iTLB", "0"},        {"branch", "0"},     {"node", "012"}};
  const Names accesses = {"loads", "stores", "prefetches"};
  const Names misses = {"load-misses", "store-misses", "prefetch-misses"};
  Events events = {{"l1d-write-refs", "type=3 config=0x100"},
                   {"l1i-speculative-read-miss", "type=3 config=0x10201"},
                   {"L2-read-ops", "type=3 config=0x2"},
                   {"d-tlb-misses", "type=3 config=0x10003"}};
  for (size_t cache = 0; cache < std::size(caches); ++cache) {
    for (const char digit : caches[cache].second) {
      const size_t operation = digit - '0';
      const size_t config = cache | operation << 8;
      events.push_back({caches[cache].first + '-' + accesses[operation],
                        fmt::format("type=3 config={:#x}", config)});
      events.push_back({caches[cache].first + '-' + misses[operation],
                        fmt::format("type=3 config={:#x}", config | 1 << 16)});
    }
  }
  ExpectStatOpens(OnBoundlessPmu(rig), events);
}

DEFINE_CASE(event_strings, modifiers) {
  ExpectStatOpens(OnBoundlessPmu(rig),
                  {{"cycles:u", "exclude_kernel exclude_hv"},
                   {"cycles:k", "exclude_user exclude_hv"},
                   {"cycles:h", "exclude_user exclude_kernel"},
                   {"cycles:uk", "exclude_hv"},
                   {"cycles:hk", "exclude_user"},
                   {"cycles:ukh", ""},
                   {"cycles:I", "exclude_idle"},
                   {"cycles:G", "exclude_host -exclude_guest"},
                   {"cycles:H", "exclude_guest"},
                   {"cycles:GH", "-exclude_guest"},
                   {"cycles:uG", "exclude_kernel exclude_hv exclude_host -exclude_guest"},
                   {"cycles:D", "pinned"},
                   {"cycles:e", "exclusive"},
                   {"r1a8:k", "type=4 config=0x1a8 exclude_user exclude_hv"},
                   {"LLC-loads:u", "type=3 config=0x2 exclude_kernel exclude_hv"},
                   {"cpu/event=0x3c/u", "type=4 config=0x3c exclude_kernel exclude_hv"},
                   {"instructions", "config=0x1"}});
}

DEFINE_CASE(event_strings, raw_codes_terms_and_aliases) {
  MockSession session = OnBoundlessPmu(rig);
  std::map<std::string, std::string>& formats = session.options.hardware.pmus[0].formats;
  formats["scattered"] = "config2:1,4-5,60-63";
  ExpectStatOpens(session,
                  {{"r1a8", "type=4 config=0x1a8"},
                   {"rfedcba9876543210", "type=4 config=0xfedcba9876543210"},
                   {"cpu/r1a8/", "type=4 config=0x1a8"},
                   {"cpu/event=0xa8,umask=0x1,cmask=255,inv,edge/", "type=4 config=0xff8401a8"},
                   {"cpu/event=10,any=1,pc=0/", "type=4 config=0x20000a"},
                   {"cpu/event=0xb7,offcore_rsp=0x8000003fbc000491/",
                    "type=4 config=0xb7 config1=0x8000003fbc000491"},
                   {"cpu/config=0x100000001,config1=0x200000002,config2=0x300000003/",
                    "type=4 config=0x100000001 config1=0x200000002 config2=0x300000003"},
                   {"cpu/event=1,scattered=0x4d/", "type=4 config=0x1 config2=0x9000000000000022"},
                   {"cpu/mem-loads/", "type=4 config=0x1cd config1=0x3"},
                   {"cpu/mem-stores,cmask=2/", "type=4 config=0x20082d0"},
                   {"mem-stores", "type=4 config=0x82d0"},
                   {"cpu/event=0xc0,name=retired/", "type=4 config=0xc0"},
                   {"software/config=2/", "type=1 config=0x2"}});
  ExpectStatOpens(On(rig, "amd"),
                  {{"cpu/event=0x28f,umask=3/", "type=4 config=0x20000038f"}, {"cycles", ""}});
}

DEFINE_CASE(event_strings, breakpoints) {
  ExpectStatOpens({rig},
                  {{"mem:0x7f0012345678", "type=5 bp_type=3 config1=0x7f0012345678 config2=0x4"},
                   {"mem:0x1008/8:w", "type=5 bp_type=2 config1=0x1008 config2=0x8"},
                   {"mem:0x2000:x", "type=5 bp_type=4 config1=0x2000 config2=0x8"},
                   {"mem:4098/2:rw:u",
                    "type=5 bp_type=3 config1=0x1002 config2=0x2 exclude_kernel exclude_hv"}});
}

DEFINE_CASE(event_strings, groups) {
  MockSession session = OnBoundlessPmu(rig);
  ASSERT_OK(session.Run(
      "stat -e {cycles:k,instructions,faults}:u,branches,{cache-misses,branch-misses}:D -e cs"));
  ExpectOpened(
      session.calls, kCounting,
      {{"cycles:k in {}:u", "exclude_hv"},
       {"instructions in {}:u", "config=0x1 leader=1 exclude_kernel exclude_hv" + kMember},
       {"faults in {}:u", "type=1 config=0x2 leader=1 exclude_kernel exclude_hv" + kMember},
       {"branches", "config=0x4"},
       {"the leader of {}:D", "config=0x3 pinned"},
       {"the member of {}:D", "config=0x5 leader=5" + kMember},
       {"cs", "type=1 config=0x3"}});
}

DEFINE_CASE(event_strings, what_is_wrong_is_refused) {
  MockSession session{rig};
  for (const char* event : {"cycles:q", "cpu/event=0x100/", "cpu/nonsense=1/", "iTLB-stores"}) {
    const ExitStatus status = ASSERT_OK(session.Try(fmt::format("stat -e {}", event)));
    EXPECT_TRUE(status.code().value_or(0) != 0)
        << "stat -e " << event << " ended with " << status.ToString();
  }
}

DEFINE_CASE(event_strings, a_hybrid_cpu_gets_an_event_for_each_kind_of_core) {
  MockSession session = On(rig, "hybrid");
  ASSERT_OK(session.Run(
      "stat -a -e "
      "instructions:u,L1-dcache-stores,cpu_atom/mem-stores/,cpu_core/event=0xc4/,faults"));
  const std::string user = " exclude_kernel exclude_hv";
  ExpectOpened(session.calls, std::string(kCounting) + " all_tasks -enable_on_exec",
               {{"instructions on cpu_core", "config=0x400000001 cpus=0-1" + user},
                {"instructions on cpu_atom", "config=0xa00000001 cpus=2-3" + user},
                {"L1-dcache-stores on cpu_core", "type=3 config=0x400000100 cpus=0-1"},
                {"L1-dcache-stores on cpu_atom", "type=3 config=0xa00000100 cpus=2-3"},
                {"cpu_atom/mem-stores/", "type=10 config=0x6d0 cpus=2-3"},
                {"cpu_core/event=0xc4/", "type=4 config=0xc4 cpus=0-1"},
                {"faults", "type=1 config=0x2 cpus=0-3"}},
               EventOrder::kAny);
}

DEFINE_CASE(event_strings, an_arm_pmu_gets_its_own_type_and_cpus) {
  MockSession session = On(rig, "big-little");
  ASSERT_OK(
      session.Run("stat -a -e armv8_cortex_a72/inst_retired/,armv8_cortex_a53/event=0x11,long/"));
  ExpectOpened(session.calls, std::string(kCounting) + " all_tasks -enable_on_exec",
               {{"the A72's event", "type=9 config=0x8 cpus=2-3"},
                {"the A53's event", "type=8 config=0x11 config1=0x1 cpus=0-1"}},
               EventOrder::kAny);
}

DEFINE_CASE(event_strings, each_level_of_detail_adds_cache_events, .on = kPerf) {
  MockSession session = OnBoundlessPmu(rig);
  ASSERT_OK(session.Run("stat -e cs -d -d -d"));
  Events events = {{"cs", "type=1 config=0x3"}};
  // L1 data, last level; L1 instructions, both TLBs; L1 prefetches.
  for (const int config : {0x0, 0x2, 0x1, 0x3, 0x4, 0x200}) {
    for (const int miss : {0, 1 << 16})
      events.push_back({"an event of -d -d -d", fmt::format("type=3 config={:#x}", config | miss)});
  }
  if (rig.version() < Version{6, 19}) return ExpectOpened(session.calls, kCounting, events);
  rig.context().Skip(
      {"since 6.19, -d adds metrics that depend on the CPU's vendor tables", "none is needed"});
}

DEFINE_CASE(event_strings, the_flags_of_stat_choose_the_target) {
  MockSession session{rig};
  for (const auto& [flags, words] : Events{{"-i", "-inherit"},
                                           {"-a", "all_tasks cpus=0-3 -enable_on_exec"},
                                           {"-C 0,2-3", "all_tasks cpus=0,2-3 -enable_on_exec"}}) {
    ASSERT_OK(session.Run("stat -e cycles " + flags));
    ExpectOpened(session.calls, kCounting, {{"stat " + flags, words}});
  }
}

DEFINE_CASE(event_strings, the_flags_of_stat_choose_the_mode, .on = kPerf) {
  MockSession session{rig};
  for (const auto& [flags, words] : Events{{"--all-user", "exclude_kernel"},
                                           {"--all-kernel -D 1", "exclude_user -enable_on_exec"}}) {
    ASSERT_OK(session.Run("stat -e cycles " + flags));
    ExpectOpened(session.calls, kCounting, {{"stat " + flags, words}});
  }
}

}  // namespace
}  // namespace perfrig
