// A session that is steered while it runs, and the times that stat takes of it.
#include <sys/stat.h>

#include <cmath>
#include <cstring>
#include <filesystem>

#include "harness/subjects/measuring/recorded_file.h"
#include "harness/subjects/tool/text_lines.h"
#include "harness/suite/define.h"
#include "suites/measuring/count_lines.h"

namespace perfrig {
namespace {

DEFINE_SUITE(sessions, "Control commands, switched output and the times of runs", .on = kPerf,
             .needs = {kRunsOnMock});

constexpr std::string_view kControl = "--control fifo:control,answers";

// The script can `tell` perf a command, and have it `switch` its output. perf takes the signal for
// that only in its main loop, and has acted on it by the second answer after.
MockSession Steered(ToolRig& rig, const std::string& script) {
  for (const char* name : {"control", "answers"})
    EXPECT_EQ(mkfifo(rig.Path(name).c_str(), 0600), 0);
  MockSession session = Sampling(rig);
  session.program = {
      "sh", "-c",
      "tell() { echo $1 >control; read answer <answers; }; "
      "switch() { tell ping; kill -USR2 $PPID; tell ping; tell ping; sleep 0.02; }; " +
          script};
  return session;
}

// Of its five programs, the second and the last run while events are on.
constexpr const char* kOnAndOff =
    "for command in ping enable disable ping enable; do tell $command; sleep 0; done";

DEFINE_CASE(sessions, stat_counts_only_between_enable_and_disable) {
  MockSession session = Steered(rig, kOnAndOff);
  ASSERT_OK(session.Run(fmt::format("stat -x; -e instructions -D -1 {}", kControl)));
  const std::vector<CountLine> rows = ParseCountLines(session.err, StatForm::kCsv);
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].value, "120000000");
}

DEFINE_CASE(sessions, record_samples_only_between_enable_and_disable) {
  MockSession session = Steered(rig, kOnAndOff);
  const RecordedFile file = ASSERT_OK(RecordFaithfully(
      session, fmt::format("record -B -c 1000000 -e instructions -D -1 {}", kControl)));
  EXPECT_EQ(file.SamplesOf("instructions"), 120);
}

// Each is named after the hundredth of a second in which it was closed.
std::vector<std::string> Parts(ToolRig& rig) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(rig.Path())) {
    if (entry.path().filename().native().starts_with("part.2")) paths.push_back(entry.path());
  }
  return paths;
}

DEFINE_CASE(sessions, switched_files_share_the_samples_between_them) {
  MockSession session = Steered(rig, "switch; exit");
  ASSERT_OK(session.Run(
      fmt::format("record -c 1000000 -e instructions --switch-output -o part {}", kControl)));
  std::vector<uint64_t> samples;
  for (const std::string& path : Parts(rig)) {
    const RecordedFile file = ASSERT_OK(RecordedFile::Read(path));
    EXPECT_TRUE(file.report.sound()) << file.report.ToString();
    samples.push_back(file.SamplesOf("instructions"));
  }
  EXPECT_EQ(samples, std::vector<uint64_t>(2, 60));
}

DEFINE_CASE(sessions, only_the_last_switched_files_are_kept) {
  MockSession session = Steered(rig, "switch; switch; exit");
  ASSERT_OK(session.Run(
      fmt::format("record -e cycles --switch-output --switch-max-files 2 -o part {}", kControl)));
  EXPECT_EQ(Parts(rig).size(), 2);
}

// The numbers at the start of each line that has `mark`.
std::vector<std::array<double, 2>> Numbers(const std::string& text, std::string_view mark) {
  std::vector<std::array<double, 2>> rows;
  for (const std::string& line : NonBlankLines(text)) {
    if (line.find(mark) == std::string::npos) continue;
    char* rest = nullptr;
    const double first = std::strtod(line.c_str(), &rest);
    rows.push_back({first, std::strtod(rest + std::strspn(rest, " ("), nullptr)});
  }
  return rows;
}

DEFINE_CASE(sessions, a_table_gives_each_runs_distance_from_the_mean_time) {
  MockSession session{rig};
  session.program = {"sh", "-c", "[ -e slept ] || sleep 0.02; : >slept"};
  ASSERT_OK(session.Run("stat -n -r 2 --table"));
  const auto runs = Numbers(session.err, ") #");
  const auto means = Numbers(session.err, "seconds time elapsed");
  ASSERT_TRUE(runs.size() == 2 && means.size() == 1) << session.err;
  // It prints two more digits than the difference of the runs needs.
  const double slack = std::abs(runs[0][0] - runs[1][0]) / 20;
  EXPECT_NEAR(means[0][0], (runs[0][0] + runs[1][0]) / 2, slack);
  EXPECT_TRUE(runs[0][0] == runs[1][0] || session.err.find("elapsed  ( +-") != std::string::npos)
      << session.err;
  for (const auto& [time, distance] : runs) EXPECT_NEAR(distance, time - means[0][0], slack);
}

DEFINE_CASE(sessions, utilization_is_the_tasks_time_over_the_elapsed_time) {
  MockSession session = Sampling(rig);
  ASSERT_OK(session.Run("stat -e task-clock,duration_time"));
  const std::vector<CountLine> rows = ParseCountLines(session.err, StatForm::kTable);
  const auto elapsed = Numbers(session.err, "seconds time elapsed");
  ASSERT_TRUE(rows.size() == 2 && elapsed.size() == 1) << session.err;
  EXPECT_EQ(rows[0].value, "20.00");
  // Later releases take these from metric tables.
  if (rig.version() >= Version{6, 19}) return;
  const double utilization = 0.020 / elapsed[0][0];
  EXPECT_NEAR(std::strtod(rows[0].metric.c_str(), nullptr), utilization,
              0.001 + utilization / 1000);
  EXPECT_EQ(rows[1].unit, "ns");
}

}  // namespace
}  // namespace perfrig
