// The numbers that `stat` prints, for work whose counts are known by construction.
#include <cmath>
#include <map>

#include "harness/core/base/files.h"
#include "harness/subjects/measuring/mock_session.h"
#include "harness/suite/define.h"
#include "suites/measuring/count_lines.h"

namespace perfrig {
namespace {

DEFINE_SUITE(stat, "The counts, scaling, aggregation and metrics that stat prints",
             .on = kCore | kPerf, .needs = {kRunsOnMock});

using enum Quantity;
using Rows = std::vector<CountLine>;

constexpr StatForm kForms[] = {StatForm::kTable, StatForm::kCsv, StatForm::kJson};

// CPU c does c + 1 shares of work. A share takes 2 ms, and the cycles pass 32 bits.
constexpr uint64_t kShareTime = 2 * kMillisecond;
constexpr double kShares = 1 + 2 + 3 + 4;
// In the order of Quantity.
constexpr std::array<uint64_t, kQuantityNames.size()> kShare = {
    5'000'000'011, 6'850'000'003, 1'200'007, 45'011, 3'100'003, 900'001, 270'001, 60'013, 7'001};

double Of(Quantity quantity, double shares = kShares) {
  return static_cast<double>(kShare[Raw(quantity)]) * shares;
}

// Each program does `times[its serial]` as much, or else just as much.
MockWorkload Shares(std::vector<uint64_t> times = {}, uint64_t page_faults = 0) {
  return [times = std::move(times), page_faults](const StartedProgram& program) {
    std::vector<Step> steps;
    for (int cpu = 0; cpu < program.cpus; ++cpu) {
      const uint64_t shares =
          (cpu + 1) * (program.serial < times.size() ? times[program.serial] : 1);
      Work work{.nanoseconds = shares * kShareTime,
                .position = {{Address{program.landmarks.entry}}}};
      for (size_t i = 0; i < kShare.size(); ++i) work.amounts[i] = kShare[i] * shares;
      steps.push_back({work, Cpu{cpu}, page_faults});
    }
    return steps;
  };
}

MockSession Counting(ToolRig& rig, std::string_view hardware = "intel", size_t counters = 16) {
  MockSession session{rig, {.hardware = Hardware(rig, hardware), .workload = Shares()}};
  for (PmuModel& pmu : session.options.hardware.pmus) pmu.counters = counters;
  return session;
}

Result<Rows> Stat(MockSession& session, StatForm form, std::string_view flags,
                  StatPlace place = StatPlace::kNone) {
  PERFRIG_TRY(session.Run(fmt::format("stat {} {}", FlagOf(form), flags)));
  return ParseCountLines(session.err, form, place);
}

// The checks on one command's rows.
struct Table {
  // A missing one fails, and is then blank.
  CountLine Row(std::string_view event, std::string_view place = "") const {
    for (const CountLine& row : rows) {
      if (row.event == event && row.place == place) return row;
    }
    ADD_FAILURE() << fmt::format("stat {} has no line for {} {}", FlagOf(form), place, event);
    return {};
  }
  void Expect(const CountLine& row, std::string_view what, const std::string& printed,
              double expected) const {
    if (row.event.empty() || IsPrinted(expected, printed)) return;
    ADD_FAILURE() << fmt::format("stat {}: the {} of {} {}\n  expected  {:.3f}\n  actual    {}",
                                 FlagOf(form), what, row.place, row.event, expected, printed);
  }
  void ExpectCount(std::string_view event, double expected, std::string_view place = "") const {
    const CountLine row = Row(event, place);
    Expect(row, "count", row.value, expected);
  }
  void ExpectMetric(std::string_view event, double expected, std::string_view unit) const {
    const CountLine row = Row(event);
    Expect(row, "metric", row.metric, expected);
    EXPECT_TRUE(row.metric_unit.find(unit) != std::string::npos)
        << "the metric of " << event << " is in '" << row.metric_unit << "', not " << unit;
  }

  StatForm form;
  Rows rows;
};

// What the kernel answered to the reads, by event.
std::vector<CounterReading> Readings(const MockSession& session) {
  std::map<uint32_t, CounterReading> last;
  for (const LoggedCall& call : session.calls) {
    if (call.reading) last[call.event] = *call.reading;
  }
  std::vector<CounterReading> readings;
  readings.reserve(last.size());
  for (const auto& [event, reading] : last) readings.push_back(reading);
  return readings;
}

DEFINE_CASE(stat, counts_are_exact_in_every_form) {
  MockSession session = Counting(rig);
  session.options.workload = Shares({}, 3);
  for (const StatForm form : kForms) {
    const Table table{form,
                      ASSERT_OK(Stat(session, form,
                                     "-e "
                                     "cycles,{instructions,branches,faults},cpu/"
                                     "event=0xc5,name=missed/,migrations,cycles:k,bus-cycles"))};
    table.ExpectCount("cycles", Of(kCycles));
    table.ExpectCount("instructions", Of(kInstructions));
    table.ExpectCount("branches", Of(kBranches));
    table.ExpectCount("faults", 4 * 3);
    table.ExpectCount("missed", Of(kBranchMisses));
    table.ExpectCount("migrations", 3);
    table.ExpectCount("cycles:k", 0);
    EXPECT_EQ(table.Row("bus-cycles").value, "<not supported>");
    EXPECT_EQ(table.rows.size(), 8);
  }
}

DEFINE_CASE(stat, metrics_are_ratios_of_the_counts) {
  if (rig.version() >= Version{6, 19})
    return rig.context().Skip(
        {"since 6.19, metrics come from the CPU's vendor tables", "none is needed"});
  MockSession session = Counting(rig);
  constexpr double kTime = kShares * kShareTime;
  for (const StatForm form : kForms) {
    const Table table{
        form,
        ASSERT_OK(Stat(session, form,
                       "-e "
                       "task-clock,cycles,instructions,branches,branch-misses,cache-references,"
                       "cache-misses,L1-dcache-loads,L1-dcache-load-misses,migrations"))};
    table.ExpectCount("task-clock", kTime / kMillisecond);
    EXPECT_EQ(table.Row("task-clock").unit, "msec");
    table.ExpectMetric("cycles", Of(kCycles) / kTime, "GHz");
    table.ExpectMetric("instructions", Of(kInstructions) / Of(kCycles), "insn per cycle");
    table.ExpectMetric("branches", Of(kBranches) / kTime * 1e3, "M/sec");
    table.ExpectMetric("branch-misses", 100 * Of(kBranchMisses) / Of(kBranches), "of all branches");
    table.ExpectMetric("cache-misses", 100 * Of(kCacheMisses) / Of(kCacheReferences),
                       "of all cache refs");
    table.ExpectMetric("L1-dcache-loads", Of(kLoads) / kTime, "G/sec");
    table.ExpectMetric("L1-dcache-load-misses", 100 * Of(kL1Misses) / Of(kLoads),
                       "of all L1-dcache");
    table.ExpectMetric("migrations", 3 / kTime * 1e9, "/sec");
  }
}

DEFINE_CASE(stat, multiplexed_counts_are_scaled_by_enabled_over_running) {
  MockSession session = Counting(rig, "intel", 2);
  const std::string events = " -e branches,branch-misses,cache-misses";
  for (const auto& [form, scaled] :
       {std::pair{kForms[0], true}, {kForms[1], true}, {kForms[2], true}, {kForms[1], false}}) {
    const Table table{form, ASSERT_OK(Stat(session, form, (scaled ? "" : "--no-scale") + events))};
    const std::vector<CounterReading> readings = Readings(session);
    ASSERT_EQ(table.rows.size(), 3);
    ASSERT_EQ(readings.size(), 3);
    for (size_t i = 0; i < 3; ++i) {
      const CountLine& row = table.rows[i];
      const auto enabled = static_cast<double>(readings[i].time_enabled);
      const auto running = static_cast<double>(readings[i].time_running);
      ASSERT_LT(running, enabled);
      const double count =
          static_cast<double>(readings[i].values[0].value) * (scaled ? enabled / running : 1);
      // perf drops the fraction.
      if (!IsPrinted(std::round(count), row.value))
        table.Expect(row, "count", row.value, std::floor(count));
      // Outside its table, it drops that of the percentage too.
      const double percent = 100 * running / enabled;
      if (form == StatForm::kTable || !IsPrinted(std::floor(percent), row.running_percent)) {
        table.Expect(row, "share of the time", row.running_percent, percent);
      }
      if (form != StatForm::kTable) table.Expect(row, "running time", row.running_time, running);
    }
  }
}

DEFINE_CASE(stat, a_multiplexed_group_is_scaled_as_one) {
  MockSession session = Counting(rig, "intel", 2);
  const Table table{
      StatForm::kCsv,
      ASSERT_OK(Stat(session, StatForm::kCsv,
                     "-e {branches,cycles,instructions,faults,branch-misses},cache-misses"))};
  const CounterReading group = Readings(session).at(0);
  ASSERT_LT(group.time_running, group.time_enabled);
  const double share =
      static_cast<double>(group.time_running) / static_cast<double>(group.time_enabled);
  for (const auto& [event, quantity] :
       {std::pair{"branches", kBranches}, {"branch-misses", kBranchMisses}}) {
    const CountLine row = table.Row(event);
    table.Expect(row, "running time", row.running_time, static_cast<double>(group.time_running));
    // The work is even, so scaling gives the whole of it back but for rounding.
    EXPECT_NEAR(std::strtod(row.value.c_str(), nullptr), Of(quantity), 10 / share) << event;
  }
}

DEFINE_CASE(stat, an_event_that_never_ran_is_not_counted) {
  MockSession session = Counting(rig, "intel", 1);
  const Table table{StatForm::kCsv,
                    ASSERT_OK(Stat(session, StatForm::kCsv, "-e branches:D,branch-misses"))};
  table.ExpectCount("branches:D", Of(kBranches));
  EXPECT_EQ(table.Row("branch-misses").value, "<not counted>");
}

DEFINE_CASE(stat, a_weak_group_that_does_not_fit_is_split, .on = kPerf) {
  MockSession session = Counting(rig, "intel", 2);
  const Rows rows =
      ASSERT_OK(Stat(session, StatForm::kCsv, "-e {branches,branch-misses,cache-misses}:W"));
  ASSERT_EQ(rows.size(), 3);
  for (const CountLine& row : rows)
    EXPECT_NE(std::isdigit(row.value[0]), 0) << row.event << " is " << row.value;
}

DEFINE_CASE(stat, cpus_are_summed_or_shown_apart) {
  MockSession session = Counting(rig);
  const Table all{StatForm::kCsv, ASSERT_OK(Stat(session, StatForm::kCsv, "-a -e cycles"))};
  all.ExpectCount("cycles", Of(kCycles));
  double running = 0;
  for (const CounterReading& reading : Readings(session))
    running += static_cast<double>(reading.time_running);
  all.Expect(all.Row("cycles"), "running time", all.Row("cycles").running_time, running);
  all.Expect(all.Row("cycles"), "share of the time", all.Row("cycles").running_percent, 100);
  Table{StatForm::kCsv, ASSERT_OK(Stat(session, StatForm::kCsv, "-C 1,3 -e cycles"))}.ExpectCount(
      "cycles", Of(kCycles, 2 + 4));
  for (const StatForm form : kForms) {
    const Table table{
        form, ASSERT_OK(Stat(session, form, "-A -C 1-3 -e {cycles,branches}", StatPlace::kName))};
    EXPECT_EQ(table.rows.size(), 6);
    for (const int cpu : {1, 2, 3}) {
      table.ExpectCount("cycles", Of(kCycles, cpu + 1), fmt::format("CPU{}", cpu));
      table.ExpectCount("branches", Of(kBranches, cpu + 1), fmt::format("CPU{}", cpu));
    }
  }
}

DEFINE_CASE(stat, children_count_unless_inheritance_is_off) {
  MockSession session = Counting(rig);
  session.options.workload = Shares({1, 2, 4});
  session.program = {"sh", "-c",
                     "env true; exit"};  // The shell, and a child that is two programs in turn.
  Table{StatForm::kCsv, ASSERT_OK(Stat(session, StatForm::kCsv, "-e branches"))}.ExpectCount(
      "branches", 7 * Of(kBranches));
  Table{StatForm::kCsv, ASSERT_OK(Stat(session, StatForm::kCsv, "-i -e branches"))}.ExpectCount(
      "branches", Of(kBranches));
}

// Four runs of 1, 2, 4 and 9 times the work: their mean is 4, and their variance 38/3.
Result<Table> Repeated(ToolRig& rig, StatForm form) {
  MockSession session = Counting(rig);
  session.options.workload = Shares({1, 2, 4, 9});
  return Table{form, PERFRIG_TRY(Stat(session, form, "-r 4 -e branches"))};
}

DEFINE_CASE(stat, repeats_give_the_mean) {
  ASSERT_OK(Repeated(rig, StatForm::kCsv)).ExpectCount("branches", 4 * Of(kBranches));
}

DEFINE_CASE(stat, repeats_give_the_standard_error_of_the_mean) {
  for (const StatForm form : kForms) {
    const Table table = ASSERT_OK(Repeated(rig, form));
    const CountLine row = table.Row("branches");
    table.Expect(row, "noise", row.noise, 100 * std::sqrt(38.0 / 3 / 4) / 4);
  }
}

DEFINE_CASE(stat, intervals_add_up_to_the_total) {
  MockSession session = Counting(rig);
  session.options.workload = Shares({1, 2, 4});
  session.program = {"sh", "-c", "sleep 0.03; sleep 0.03; exit"};
  std::map<std::string, double> sums;
  const Rows rows = ASSERT_OK(
      Stat(session, StatForm::kCsv, "-I 10 -e branches,{cycles,instructions}", StatPlace::kName));
  for (const CountLine& row : rows) sums[row.event] += std::strtod(row.value.c_str(), nullptr);
  EXPECT_EQ(sums["branches"], 7 * Of(kBranches));
  EXPECT_EQ(sums["cycles"], 7 * Of(kCycles));
  EXPECT_EQ(sums["instructions"], 7 * Of(kInstructions));
}

DEFINE_CASE(stat, intervals_share_out_the_running_time_but_not_a_snapshot, .on = kPerf) {
  MockSession session = Counting(rig, "intel", 1);
  AddPmuFile(session.options.hardware, "cpu", "events/mem-stores.snapshot", "1");
  session.program = {"sh", "-c", "sleep 0.03; sleep 0.03; exit"};
  const Rows rows = ASSERT_OK(Stat(
      session, StatForm::kCsv, "--no-scale -I 10 -e branches,cpu/mem-stores/", StatPlace::kName));
  const std::vector<CounterReading> readings = Readings(session);
  ASSERT_TRUE(readings.size() == 2 && !rows.empty()) << session.err;
  uint64_t running = 0;
  for (const CountLine& row : rows) {
    if (row.event == "branches") running += std::strtoull(row.running_time.c_str(), nullptr, 10);
  }
  EXPECT_EQ(running, readings[0].time_running);
  EXPECT_EQ(rows.back().value, std::to_string(readings[1].values[0].value));
}

DEFINE_CASE(stat, an_alias_has_the_scale_and_unit_of_sysfs) {
  MockSession session = Counting(rig);
  AddPmuFile(session.options.hardware, "cpu", "events/mem-stores.scale",
             "6.1035156250000000000000000000e-5");
  AddPmuFile(session.options.hardware, "cpu", "events/mem-stores.unit", "MiB");
  for (const StatForm form : kForms) {
    const Table table{form, ASSERT_OK(Stat(session, form, "-e cpu/mem-stores/"))};
    table.ExpectCount("cpu/mem-stores/", Of(kStores) / 16384);
    EXPECT_EQ(table.Row("cpu/mem-stores/").unit, "MiB");
  }
}

DEFINE_CASE(stat, each_kind_of_core_counts_its_own_work) {
  MockSession session = Counting(rig, "hybrid");
  const Table table{StatForm::kCsv, ASSERT_OK(Stat(session, StatForm::kCsv, "-a -e branches"))};
  table.ExpectCount("cpu_core/branches/", Of(kBranches, 1 + 2));
  table.ExpectCount("cpu_atom/branches/", Of(kBranches, 3 + 4));
}

// perf 5ea8f2ccffb took the name for the generic event, which the kernel gives to the first PMU.
DEFINE_CASE(stat, a_generic_name_inside_a_big_or_little_pmu_counts_on_that_pmu) {
  MockSession session = Counting(rig, "big-little");
  for (PmuModel& pmu : session.options.hardware.pmus)
    pmu.events.push_back({"cycles", "event=0x11", 0x11, kCycles});
  const Table table{
      StatForm::kCsv,
      ASSERT_OK(Stat(session, StatForm::kCsv,
                     "--no-scale -e armv8_cortex_a53/cycles/,armv8_cortex_a72/cycles/"))};
  table.ExpectCount("armv8_cortex_a53/cycles/", Of(kCycles, 1 + 2));
  table.ExpectCount("armv8_cortex_a72/cycles/", Of(kCycles, 3 + 4));
}

DEFINE_CASE(stat, an_unprivileged_user_counts_user_mode_and_is_told_so) {
  MockSession session = Counting(rig);
  session.options.paranoid = 2;
  Table{StatForm::kCsv, ASSERT_OK(Stat(session, StatForm::kCsv, "-e cycles"))}.ExpectCount(
      "cycles:u", Of(kCycles));
}

DEFINE_CASE(stat, the_default_events_count_without_a_pmu) {
  MockSession session = Counting(rig, "no-pmu");
  session.options.workload = Shares({}, 5);
  const Table table{StatForm::kCsv, ASSERT_OK(Stat(session, StatForm::kCsv, ""))};
  table.ExpectCount("page-faults", 2 * 5);
  table.ExpectCount("cpu-migrations", 1);
}

DEFINE_CASE(stat, output_goes_to_a_file_and_the_status_is_the_programs) {
  MockSession session = Counting(rig);
  ASSERT_OK(session.Run("stat -x; -o counts -e cycles"));
  session.program = {"sh", "-c", "exit 7"};
  EXPECT_EQ(ASSERT_OK(session.Try("stat -x; -o counts --append -e branches")).code(), 7);
  const Table table{StatForm::kCsv,
                    ParseCountLines(ASSERT_OK(ReadFile(rig.Path("counts"))), StatForm::kCsv)};
  table.ExpectCount("cycles", Of(kCycles));
  table.ExpectCount("branches", Of(kBranches));
}

DEFINE_CASE(stat, a_recorded_session_reports_the_same_counts, .on = kPerf) {
  MockSession session = Counting(rig);
  ASSERT_OK(session.Run("stat record -a -e cycles,branches"));
  const ProgramOutput report =
      ASSERT_OK(rig.Run(rig.Command({"stat", "-x;", "report", "-i", "perf.data"})));
  ASSERT_TRUE(report.status.ok()) << report.err;
  const Table table{StatForm::kCsv, ParseCountLines(report.err, StatForm::kCsv)};
  table.ExpectCount("cycles", Of(kCycles));
  table.ExpectCount("branches", Of(kBranches));
}

}  // namespace
}  // namespace perfrig
