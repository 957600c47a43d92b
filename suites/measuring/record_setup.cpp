// The attrs that the flags of `record` and `mem record` make, as perf-record(1) and perf-mem(1)
// describe them, and what they become when the kernel refuses.
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "harness/subjects/measuring/mock_session.h"
#include "harness/subjects/measuring/opened_events.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(record_setup, "The attrs that the flags of record make, and its fallbacks",
             .on = kCore | kPerf, .needs = {kRunsOnMock});

// How samples are told apart, whether loss can be read and when it wakes are the tool's to choose.
constexpr std::string_view kSampling =
    "cpus=0-3 disabled inherit enable_on_exec sample_id_all freq sample_period=4000 IP TID TIME "
    "PERIOD "
    "?ID ?IDENTIFIER ?read.ID ?read.LOST ?branch.HW_INDEX ?exclude_guest ?defer_output ?watermark "
    "?wakeup_events";
constexpr std::string_view kTracking =
    "mmap mmap2 comm comm_exec task ksymbol ?bpf_event ?build_id";

const std::string kFixed = " -freq -PERIOD sample_period=";
const std::string kUser = " exclude_kernel exclude_hv";
const std::string kMember = " leader=1 -disabled -enable_on_exec";
const std::string kEveryTask = " all_tasks CPU ?inherit -enable_on_exec";
const std::string kMemory = " type=4 precise_ip=3 ADDR DATA_SRC WEIGHT_STRUCT ?CPU";
const std::string kDwarf =
    " CALLCHAIN REGS_USER STACK_USER exclude_callchain_user mmap_data ?ADDR ?DATA_SRC "
    "?sample_regs_user";

// A kernel that lacks one of these lacks those before it too, and perf's probing counts on that.
constexpr std::string_view kNewestFirst[] = {"defer_output",
                                             "defer_callchain",
                                             "sample_type.READ",
                                             "read_format.LOST",
                                             "build_id",
                                             "sample_type.WEIGHT_STRUCT",
                                             "sample_type.CODE_PAGE_SIZE",
                                             "sample_type.DATA_PAGE_SIZE",
                                             "cgroup",
                                             "aux_output",
                                             "bpf_event",
                                             "ksymbol"};

struct Setup {
  std::string name;
  std::string command;
  std::vector<std::string> events;
  Subjects on = kCore | kPerf;
  std::string tracking;
  std::string hardware = "intel";
  std::string oldest_refused;  // One of kNewestFirst.
  std::optional<int> paranoid;
};

std::vector<Setup> SampleContents() {
  return {
    {"the_default_is_the_most_precise_cycles", "record", {"precise_ip=3"}},
        {"frequency_callchain_data_and_clock",
         "record -e cycles -F 997 -g -d -W --sample-cpu -k monotonic_raw --switch-events",
         {"sample_period=997 CALLCHAIN ADDR DATA_SRC mmap_data WEIGHT_STRUCT CPU use_clockid "
          "clockid=4"},
         kCore | kPerf,
         "context_switch"},
        {"period_pages_and_no_inheritance",
         "record -e cycles -c 5000000003 --phys-data --data-page-size -i",
         {"PHYS_ADDR DATA_PAGE_SIZE -inherit" + kFixed + "5000000003"}},
        {"the_highest_frequency",
         "record -e cycles -F max --code-page-size",
         {"sample_period=100000 CODE_PAGE_SIZE"}},
        {"a_clock_that_only_software_events_can_use",
         "record -e faults -k boottime",
         {"type=1 config=0x2 use_clockid clockid=7"}},
        {"too_high_a_frequency_is_lowered",
         "record -e cycles -F 200000 -k monotonic",
         {"sample_period=100000 use_clockid clockid=1"}},
        {"statistics_and_raw_samples",
         "record -e cycles -c 100003 -P -s -R --transaction --namespaces --all-cgroups",
         {"-freq sample_period=100003 inherit_stat read.TOTAL_TIME_ENABLED read.TOTAL_TIME_RUNNING "
          "read.ID RAW CPU TRANSACTION CGROUP"},
         kPerf,
         "namespaces cgroup"},
        {"dwarf_stacks",
         "record -e cycles --call-graph dwarf",
         {"sample_stack_user=8192" + kDwarf}},
        {"dwarf_stacks_of_a_rounded_size",
         "record -e cycles --call-graph dwarf,4001",
         {"sample_stack_user=4008" + kDwarf}},
        {"callchains_from_the_branch_stack",
         "record -e cycles --call-graph lbr",
         {"CALLCHAIN BRANCH_STACK branch.USER branch.CALL_STACK branch.NO_FLAGS branch.NO_CYCLES "
          "branch.HW_INDEX"}},
        {"user_callchains_of_a_depth",
         "record -e cycles:kh --call-graph fp,32 --user-callchains --all-user --running-time",
         {"CALLCHAIN sample_max_stack=32 exclude_callchain_kernel exclude_kernel "
          "read.TOTAL_TIME_ENABLED read.TOTAL_TIME_RUNNING"},
         kPerf},
        {"kernel_callchains_and_no_samples",
         "record -e cycles:uh -g --kernel-callchains --all-kernel -n --no-bpf-event",
         {"CALLCHAIN exclude_callchain_user exclude_user -sample_period"},
         kPerf,
         "-bpf_event"},
        {"any_branch", "record -e cycles -b", {"BRANCH_STACK branch.ANY"}},
        {"calls_and_returns_of_user_code",
         "record -e cycles -j any_call,any_ret,cond,u,save_type",
         {"BRANCH_STACK branch.ANY_CALL branch.ANY_RETURN branch.COND branch.USER "
          "branch.TYPE_SAVE"}},
        {"indirect_branches_of_the_kernel",
         "record -e cycles -j ind_call,ind_jmp,call,k,no_tx",
         {"BRANCH_STACK branch.IND_CALL branch.IND_JUMP branch.CALL branch.KERNEL branch.NO_TX"}},
        {"bare_samples_without_buffering",
         "record -e cycles --no-timestamp --no-period --buildid-mmap --no-buffering",
         {"-TIME -PERIOD wakeup_events=1"},
         kPerf,
         "build_id"},
#if defined(__x86_64__)
        {"registers_by_name",
         "record -e cycles --intr-regs=AX,SP,R15 --user-regs=BX,IP --call-graph fp",
         {"CALLCHAIN REGS_INTR sample_regs_intr=0x800081 REGS_USER sample_regs_user=0x102"},
         kPerf},
        {"dwarf_stacks_take_every_general_register",
         "record -e cycles --call-graph dwarf,64",
         {kDwarf + " sample_stack_user=64 sample_regs_user=0xff0fff"}},
        {"memory_loads_and_stores",
         "mem record",  // perf adds the latency to the alias's own 3.
         {"config=0x1cd config1=0x1e/0x1f mmap_data" + kMemory, "config=0x82d0" + kMemory},
         kPerf},
        {"slow_loads_by_physical_address",
         "mem record -t load --ldlat 51 -p --all-user",
         {"config=0x1cd config1=0x33 mmap_data PHYS_ADDR exclude_kernel" + kMemory},
         kPerf},
#endif
  };
}

std::vector<Setup> TargetsAndEvents() {
  return {
      {"every_cpu", "record -e cycles -a", {kEveryTask}},
      {"some_cpus", "record -e cycles -C 1,3", {"cpus=1,3" + kEveryTask}},
      {"a_ring_for_each_thread",
       "record -e cycles --per-thread",
       {"cpus=any -inherit -TIME"},
       kPerf},
      {"a_delayed_start", "record -e cycles -D 1", {"-enable_on_exec"}, kPerf},
      {"an_overwritten_ring", "record -e cycles --overwrite", {"write_backward"}},
      {"precision",
       "record -e cycles:p,instructions:pp,branches:ppp,branch-misses:P,faults",
       {"precise_ip=1", "config=0x1 precise_ip=2", "config=0x4 precise_ip=3",
        "config=0x5 precise_ip=3", "type=1 config=0x2"}},
      {"a_group", "record -e {cycles,instructions}:u", {kUser, "config=0x1" + kUser + kMember}},
      {"a_leader_that_samples_for_its_group",
       "record -e {cycles,instructions}:S -c 100000",
       {"READ read.GROUP read.ID ?inherit" + kFixed + "100000",
        "config=0x1 READ read.GROUP read.ID ?inherit" + kMember + kFixed + "0"}},
      {"terms_override_the_flags",
       "record -F 500 -e "
       "cpu/event=0x3c,period=12345/,cpu/event=0xc0,freq=99,time=0/,cpu/"
       "event=0xc4,call-graph=fp,max-stack=9/,"
       "cpu/event=0xc5,no-inherit,branch_type=any_call/,cpu/"
       "event=0x2e,call-graph=dwarf,stack-size=1024/",
       {"type=4 config=0x3c ?mmap_data" + kFixed + "12345",
        "type=4 config=0xc0 sample_period=99 -TIME",
        "type=4 config=0xc4 sample_period=500 CALLCHAIN sample_max_stack=9",
        "type=4 config=0xc5 sample_period=500 -inherit BRANCH_STACK branch.ANY_CALL",
        "type=4 config=0x2e sample_period=500 sample_stack_user=1024" + kDwarf + " ?mmap_data"}},
      {"terms_switch_flags_on",
       "record --no-timestamp -e cpu/event=0x3c,time=1,max-stack=5/",
       {"type=4 config=0x3c CALLCHAIN sample_max_stack=5"},
       kPerf},
      {"one_event_that_reads_itself_has_its_id",
       "record -e cycles:S",
       {"READ read.ID ID ?inherit"},
       kPerf},
      {"terms_switch_flags_off",
       "record -g -c 7000 -e cpu/event=0x3c,call-graph=no/,cpu/event=0xc0,freq=50/",
       {"type=4 config=0x3c" + kFixed + "7000", "type=4 config=0xc0 CALLCHAIN sample_period=50"}},
      {"each_kind_of_core_on_its_own_cpus",
       "record -e cycles",
       {"config=0x400000000 cpus=0-1", "config=0xa00000000 cpus=2-3"},
       kCore | kPerf,
       "",
       "hybrid"},
  };
}

std::vector<Setup> Fallbacks() {
  constexpr Subjects kBoth = kCore | kPerf;
  return {
      // perf falls back on cpu-clock, and from 6.8 on task-clock for a task.
      {"no_pmu_falls_back_to_a_clock",
       "record",
       {"type=1 config=0/0x1 cpus=0-1 ?precise_ip"},
       kBoth,
       "",
       "no-pmu"},
      {"no_precise_sampling_falls_back_to_none", "record", {""}, kBoth, "", "amd"},
      {"precision_falls_a_step_at_a_time",
       "record -e cycles:P",
       {"precise_ip=1"},
       kBoth,
       "",
       "precise-to-1"},
      {"an_unprivileged_user_falls_back_to_user_mode",
       "record -e cycles",
       {kUser},
       kBoth,
       "?ksymbol",
       "intel",
       {},
       2},
      {"a_kernel_that_cannot_read_loss",
       "record -e cycles",
       {"-read.LOST"},
       kBoth,
       "",
       "intel",
       "read_format.LOST"},
      {"a_kernel_without_split_weights",
       "record -e cycles -W",
       {"WEIGHT"},
       kPerf,
       "",
       "intel",
       "sample_type.WEIGHT_STRUCT"},
      {"a_kernel_without_ksymbol_records",
       "record -e cycles --no-bpf-event",
       {"?WEIGHT"},
       kPerf,
       "-ksymbol",
       "intel",
       "ksymbol"},
  };
}

void ExpectSetup(ToolRig& rig, const Setup& setup) {
  MockSession session{rig};
  const bool less_precise = setup.hardware == "precise-to-1";
  session.options.hardware =
      HardwareWithoutGenericAliases(rig, less_precise ? "intel" : setup.hardware);
  if (less_precise) session.options.hardware.pmus[0].max_precise = 1;
  session.options.paranoid = setup.paranoid;
  for (const std::string_view field : kNewestFirst) {
    if (setup.oldest_refused.empty()) break;
    session.options.injections.push_back(
        ASSERT_OK(Injection::Parse(fmt::format("open:{}=EINVAL", field))));
    if (field == setup.oldest_refused) break;
  }
  ASSERT_OK(session.Run(setup.command + " -B"));
  std::vector<ExpectedEvent> expected;
  for (const std::string& words : setup.events) {
    expected.push_back(
        {fmt::format("event {} of {:.100}", expected.size() + 1, setup.command), words});
  }
  const bool one_pmu = session.options.hardware.pmus.size() <= 1;
  ExpectOpened(session.calls, kSampling, expected,
               one_pmu ? EventOrder::kAsListed : EventOrder::kAny);
  ExpectTracking(session.calls, fmt::format("{} {}", kTracking, setup.tracking));
}

const bool kAdded = [] {
  for (const std::vector<Setup>& table : {SampleContents(), TargetsAndEvents(), Fallbacks()}) {
    for (const Setup& setup : table) {
      Registry::Global().Add(CaseDefinition{"record_setup",
                                            setup.name,
                                            "",
                                            {.on = setup.on},
                                            {__FILE__, __LINE__},
                                            [setup](CaseContext& context) {
                                              ToolRig rig(context);
                                              ExpectSetup(rig, setup);
                                            }});
    }
  }
  return true;
}();

DEFINE_CASE(record_setup, a_ring_has_the_size_that_was_asked_for) {
  MockSession session{rig};
  // A size is rounded up to a power of two, and the kernel adds a page of its own.
  const size_t page = getpagesize();
  for (const auto& [option, size] : {std::pair{"4", 5 * page}, {"3M", (4 << 20) + page}}) {
    ASSERT_OK(session.Run(fmt::format("record -B -e cycles -m {}", option)));
    const std::string wanted = fmt::format("size={} writable=1", size);
    const auto rings = std::count_if(session.calls.begin(), session.calls.end(),
                                     [&](const LoggedCall& call) { return call.detail == wanted; });
    // perf's own watch on BPF programs may have rings of the same size.
    EXPECT_TRUE(rings == 4 || rings == 8)
        << "-m " << option << " mapped " << rings << " rings of " << wanted << " on 4 CPUs";
  }
}

DEFINE_CASE(record_setup, what_the_kernel_cannot_do_is_an_error) {
  for (const auto& [hardware, command] : {std::pair{"amd", "record -e cycles -b"},
                                          {"amd", "record -e cycles:pp"},
                                          {"no-pmu", "record -e instructions"}}) {
    MockSession session{rig};
    session.options.hardware = Hardware(rig, hardware);
    const ExitStatus status = ASSERT_OK(session.Try(command));
    EXPECT_TRUE(status.code().value_or(0) != 0 || status.signal() == SIGTERM)
        << command << " on " << hardware << " ended with " << status.ToString();
  }
}

}  // namespace
}  // namespace perfrig
