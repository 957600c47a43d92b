#include "harness/core/events/event_parser.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "harness/core/events/event_names.h"
#include "harness/core/events/example_machines.h"
#include "harness/core/events/pmu.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const TextFiles kServer = ExampleServer();
const TextFiles kHybrid = ExampleHybrid();

EventSpec One(std::string_view text, const SystemFiles& files = kServer) {
  const auto event = ParseEvent(text, files);
  EXPECT_TRUE(event) << ErrorOf(event);
  return event.value_or(EventSpec());
}

// Each group as "NAME=TYPE:CONFIG ...".
std::vector<std::string> Groups(std::string_view text, const SystemFiles& files) {
  const auto groups = ParseEvents(text, files);
  if (!groups) return {ErrorOf(groups)};
  std::vector<std::string> lines;
  for (const GroupSpec& group : *groups) {
    std::string& line = lines.emplace_back();
    for (const EventSpec& event : group.events) {
      line += fmt::format("{}{}={}:{:x}", line.empty() ? "" : " ", event.name, Raw(event.attr.type),
                          event.attr.config);
    }
  }
  return lines;
}

TEST(EventNames, EveryLegacyNameComesBackFromItsAttr) {
  // 10 hardware, 12 software, and 2 results of the 16 possible cache operations.
  EXPECT_EQ(LegacyEventNames().size(), 10 + 12 + 2 * 16);
  for (const std::string& name : LegacyEventNames()) EXPECT_EQ(EventName(One(name).attr), name);
}

TEST(EventNames, ComeFromTheAttrAndNotFromTheInput) {
  const std::pair<const char*, const char*> kNames[] = {
      {"cpu-cycles", "cycles"},
      {"CYCLES", "cycles"},
      {"cs", "context-switches"},
      {"l1d-miss-write", "L1-dcache-store-misses"},
      {"LLC", "LLC-loads"},
      {"bpu-misses", "branch-load-misses"},
      {"cycles:u", "cycles:uH"},
      {"cycles:k", "cycles:k"},
      {"cycles:uk", "cycles:kuH"},
      {"cycles:pp", "cycles:ppH"},
      {"cycles:G", "cycles:G"},
      {"cycles:GH", "cycles:HG"},
      {"r1a8", "raw 0x1a8"},
      {"mem:4096:wr", "mem:0x1000:rw"},
      {"sched:sched_switch", "unknown tracepoint"},
      {"power/energy-pkg/", "unknown attr type: 11"},
      {"3:0x104", "invalid-cache"},
  };
  for (const auto& [text, name] : kNames) EXPECT_EQ(EventName(One(text).attr), name) << text;
}

TEST(EventParser, FormatsSpreadValuesOverTheirBits) {
  EXPECT_EQ(One("cpu/event=0x1c2,umask=3,inv/").attr.config, 0x1008003c2);
  EXPECT_EQ(One("cpu/ldlat=30/").attr.config1, 30);
  EXPECT_EQ(One("cpu/r1a8/").attr.config, 0x1a8);
  EXPECT_EQ(One("cpu/config3=1/").attr.size, 136);
}

TEST(EventParser, TermsChangeAnAliasWhereverTheyStand) {
  for (const char* text : {"cpu/mem-loads,ldlat=50/", "cpu/ldlat=50,MEM-LOADS/",
                           "mem-loads/ldlat=50/", "cpu/event=mem-loads,ldlat=50/"}) {
    EXPECT_EQ(One(text).attr.config, 0x1cd) << text;
    EXPECT_EQ(One(text).attr.config1, 50) << text;
  }
}

TEST(EventParser, AliasesBringScaleUnitAndCpus) {
  const EventSpec event = One("energy-pkg");
  EXPECT_EQ(event.scale, 0.25);
  EXPECT_EQ(event.unit, "Joules");
  EXPECT_EQ(event.cpus, CpuList{Cpu{0}});
  EXPECT_TRUE(event.cpu_wide_only);
}

TEST(EventParser, CommonTermsApplyToAnyEvent) {
  const EventSpec event = One("faults/period=7,name='a,b=c',call-graph=dwarf,no-inherit/u");
  EXPECT_EQ(event.attr.sample_period, 7);
  EXPECT_EQ(event.name, "a,b=c");
  EXPECT_EQ(event.overrides.call_graph->method, CallGraph::Method::kDwarf);
  EXPECT_EQ(event.overrides.inherit, false);
  EXPECT_TRUE(event.attr.exclude_kernel);
  EXPECT_TRUE(One("sched:sched_switch/freq=99/").attr.freq);
}

TEST(EventParser, Breakpoints) {
  const Attr attr = One("mem:0x2000/8:w/period=3/:u").attr;
  EXPECT_EQ(std::tuple(attr.config1, attr.config2, attr.bp_type, attr.sample_period),
            std::tuple(0x2000, 8, kBreakOnWrite, 3));
  EXPECT_TRUE(attr.exclude_kernel);
  EXPECT_EQ(One("mem:0x2000:k").attr.bp_type, kBreakOnRead | kBreakOnWrite);
  EXPECT_EQ(One("mem:0x2000").attr.config2, 4);
}

TEST(EventParser, GlobsAndFamiliesExpand) {
  EXPECT_THAT(Groups("sched:*:k", kServer),
              ElementsAre("sched:sched_switch:k=2:12c", "sched:sched_wakeup:k=2:12d"));
  EXPECT_THAT(Groups("imc/reads/", kServer),
              ElementsAre("uncore_imc_0/reads/=12:4", "uncore_imc_1/reads/=13:4"));
}

TEST(EventParser, GroupModifiersAddToTheMembers) {
  const auto groups = ASSERT_OK(ParseEvents(" pair{cs:kp , faults}:upDW , dummy", kServer));
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0].name, "pair");
  EXPECT_TRUE(groups[0].weak);
  EXPECT_EQ(EventName(groups[0].events[0].attr), "context-switches:kuppH");
  EXPECT_EQ(EventName(groups[0].events[1].attr), "page-faults:upH");
  EXPECT_TRUE(groups[0].events[0].attr.pinned);
  EXPECT_FALSE(groups[0].events[1].attr.pinned);
}

TEST(EventParser, HybridMachinesGetAnEventPerCoreType) {
  EXPECT_THAT(
      Groups("instructions:u,r3c,cs", kHybrid),
      ElementsAre("cpu_atom/instructions/u=0:a00000001", "cpu_core/instructions/u=0:400000001",
                  "cpu_atom/r3c/=10:3c", "cpu_core/r3c/=4:3c", "cs=1:3"));
  EXPECT_THAT(Groups("{cycles,cs,LLC-loads}", kHybrid),
              ElementsAre("cpu_atom/cycles/=0:a00000000 cs=1:3 cpu_atom/LLC-loads/=3:a00000002",
                          "cpu_core/cycles/=0:400000000 cpu_core/LLC-loads/=3:400000002"));
  EXPECT_THAT(Groups("cpu_core/branches/", kHybrid), ElementsAre("cpu_core/branches/=0:400000004"));
  EXPECT_EQ(ASSERT_OK(ParseEvent("cycles", kHybrid, Cpu{3})).pmu, "cpu_atom");
  EXPECT_THAT(ErrorOf(ParseEvent("cycles", kHybrid)), HasSubstr("2 events"));
}

// The codes are those of Intel's manual for Skylake.
TEST(EventParser, VendorNamesGoThroughLibpfm) {
  setenv("LIBPFM_FORCE_PMU", "skl", 1);
  EXPECT_EQ(One("skl::BR_MISP_RETIRED:CONDITIONAL:u").attr.config & 0xffff, 0x01c5);
  EXPECT_TRUE(One("skl::BR_MISP_RETIRED:CONDITIONAL:u").attr.exclude_kernel);
  EXPECT_EQ(One("l2_rqsts.miss").attr.config & 0xffff, 0x3f24);
  EXPECT_THAT(ErrorOf(ParseEvents("l2_rqsts.nonsense", kServer)), HasSubstr("libpfm4"));
}

TEST(EventParser, AnErrorHasACaretUnderItsPlace) {
  EXPECT_EQ(ErrorOf(ParseEvents("cs,cylces:u", kServer)),
            "unknown event 'cylces'; did you mean 'cycles'?\n  cs,cylces:u\n     ^");
  const std::tuple<const char*, size_t, const char*> kMistakes[] = {
      {"", 0, "expected an event"},
      {"cs,", 3, "expected an event"},
      {"cs:", 3, "expected modifiers"},
      {"cs faults", 3, "expected ',' or the end"},
      {"{cs,faults", 10, "expected ',' or '}'"},
      {"{{cs}}", 1, "expected an event"},
      {"cycles:uz", 8, "unknown modifier 'z'"},
      {"cycles:uu", 8, "given twice"},
      {"cycles:pppp", 10, "highest precision"},
      {"{cycles:pp}:pp", 12, "more than ppp"},
      {"cycles:W", 7, "for groups"},
      {"cpu/event=1", 11, "expected ',' or '/'"},
      {"cpu/umsk=1/", 4, "did you mean 'umask'"},
      {"cpu/umask=256/", 10, "the most is 255"},
      {"cpu/period/", 4, "needs a value"},
      {"cpu/chosen/", 4, "needs a value for 'umask'"},
      {"cpu/mem-loads,cycles/", 14, "only one event"},
      {"cpus/event=1/", 0, "did you mean 'cpu'"},
      {"iTLB-stores", 0, "unknown event"},
      {"mem:zz", 4, "not a decimal"},
      {"mem:1:rr", 7, "at most once"},
      {"sched:sched_swich", 0, "did you mean 'sched_switch'"},
      {"r11112222333344445", 0, "unknown event"},
  };
  for (const auto& [text, column, message] : kMistakes) {
    const std::string error = ErrorOf(ParseEvents(text, kServer));
    EXPECT_THAT(error, HasSubstr(message)) << text;
    EXPECT_THAT(error, testing::EndsWith("\n  " + std::string(column, ' ') + "^")) << text;
  }
  EXPECT_THAT(ErrorOf(ParseEvents("sched:sched_switch", kHybrid)), HasSubstr("mount -t tracefs"));
}

RC_GTEST_PROP(EventParser, AGeneratedNameParsesToAnAttrWithThatName, ()) {
  std::string letters;
  for (const char letter : std::string_view("ukhpppGH")) {
    if (*rc::gen::arbitrary<bool>()) letters += letter;
  }
  const std::string text =
      *rc::gen::elementOf(LegacyEventNames()) + (letters.empty() ? "" : ":") + letters;
  const Attr first = One(text).attr;
  const Attr second = One(EventName(first)).attr;
  RC_ASSERT(first.config == second.config);
  RC_ASSERT(!first.exclude_user == !second.exclude_user);
  RC_ASSERT(!first.exclude_kernel == !second.exclude_kernel);
  RC_ASSERT(!first.exclude_host == !second.exclude_host);
  RC_ASSERT(+first.precise_ip == +second.precise_ip);
}

RC_GTEST_PROP(CpuList, SurvivesFormatting, (const std::set<uint8_t>& numbers)) {
  CpuList cpus;
  for (const uint8_t number : numbers) cpus.push_back(Cpu{number});
  RC_ASSERT(ParseCpuList(FormatCpuList(cpus) + "\n").value() == cpus);
}

TEST(CpuList, RefusesNonsense) {
  EXPECT_EQ(FormatCpuList(ASSERT_OK(ParseCpuList("5, 0-2,1"))), "0-2,5");
  for (const char* text : {"3-1", "1,,2", "a", "0-99999999999"}) EXPECT_FALSE(ParseCpuList(text));
}

}  // namespace
}  // namespace perfrig
