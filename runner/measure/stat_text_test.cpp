// The expected lines have the layout of perf 6.12's.
#include "runner/measure/stat_text.h"

#include <gmock/gmock.h>

#include "harness/core/events/event_parser.h"
#include "harness/core/events/example_machines.h"

namespace perfrig {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr uint64_t kMillisecond = 1'000'000;

std::vector<SessionEvent> EventsOf(std::string_view text) {
  std::vector<SessionEvent> events;
  const std::vector<GroupSpec> groups = ParseEvents(text, ExampleServer()).value();
  for (const GroupSpec& group : groups) events.push_back({.spec = group.events[0]});
  return events;
}

// Four milliseconds, of which the target ran for two.
StatRun RunOf(const std::vector<uint64_t>& values) {
  StatRun run{.elapsed = 4 * kMillisecond};
  for (const uint64_t value : values) {
    run.rows.push_back(
        {run.rows.size(), Cpu::kNone, {value, value, 2 * kMillisecond, 2 * kMillisecond}});
  }
  return run;
}

std::string Lines(std::string_view events, const std::vector<StatRun>& runs,
                  const StatStyle& style = {}) {
  return StatLines(StatTable::Of(EventsOf(events), runs), style);
}

const StatStyle kCommas{StatStyle::Kind::kSeparated, ","};

TEST(StatText, TheTableHasPerfsColumnsAndMetrics) {
  EXPECT_EQ(Lines("task-clock,faults,cycles,instructions,branches,branch-misses",
                  {RunOf({2 * kMillisecond, 48, 6'000'000, 9'000'000, 1000, 25})}),
            "              2.00 msec task-clock                       #    0.500 CPUs utilized     "
            "        \n"
            "                48      faults                           #   24.000 K/sec             "
            "        \n"
            "           6000000      cycles                           #    3.000 GHz               "
            "        \n"
            "           9000000      instructions                     #    1.50  insn per cycle    "
            "        \n"
            "              1000      branches                         #  500.000 K/sec             "
            "        \n"
            "                25      branch-misses                    #    2.50% of all branches   "
            "        \n");
}

TEST(StatText, ARatioNeedsCountsOfTheSameCode) {
  EXPECT_THAT(Lines("cycles:k,instructions:u", {RunOf({10, 20})}),
              Not(HasSubstr("insn per cycle")));
}

TEST(StatText, AMultiplexedCountIsScaledAndSaysSo) {
  StatRun run = RunOf({0, 0});
  run.rows[0].count = {.value = 4000, .unscaled = 1000, .time_enabled = 800, .time_running = 200};
  run.rows[1].count = {.time_enabled = 800};
  EXPECT_EQ(Lines("cycles,branches", {run}, kCommas),
            "4000,,cycles,200,25.00,,\n<not counted>,,branches,0,0.00,,\n");
  EXPECT_THAT(Lines("cycles,branches", {run}), HasSubstr("  (25.00%)\n"));
  EXPECT_THAT(StatLines(StatTable::Of(EventsOf("cycles,branches"), {run}, false), kCommas),
              testing::StartsWith("1000,"));
}

TEST(StatText, RepeatsGiveTheMeanAndItsStandardError) {
  // The deviation is 20, so the mean's error is 20 over the root of 3.
  EXPECT_EQ(Lines("cs", {RunOf({80}), RunOf({100}), RunOf({120})}, kCommas),
            "100,,cs,11.55%,2000000,100.00,,\n");
}

TEST(StatText, AliasesAreScaledToTheirUnitAndToolsNeedNoCounter) {
  EXPECT_EQ(Lines("energy-pkg,duration_time", {RunOf({10, 0})}, kCommas),
            "2.50,Joules,energy-pkg,2000000,100.00,,\n4000000,ns,duration_time,4000000,100.00,,\n");
}

TEST(StatText, ANameStaysTextInJson) {
  EXPECT_EQ(
      Lines(R"(cs/name='a"\b'/)", {RunOf({3})}, {StatStyle::Kind::kJson}),
      R"({"counter-value" : "3.000000", "unit" : "", "event" : "a\"\\b", "event-runtime" : 2000000, )"
      R"("pcnt-running" : 100.00, "metric-value" : "0.000000", "metric-unit" : ""})"
      "\n");
}

}  // namespace
}  // namespace perfrig
