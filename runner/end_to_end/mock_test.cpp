// `perfrig mock`. On its default hardware a nanosecond of work is 2 cycles and 3 instructions.
#include <gmock/gmock.h>

#include <filesystem>

#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class MockCommand : public testing::Test {
 protected:
  Printed Monitor(const std::string& what, std::vector<std::string> options = {}) {
    options.insert(options.begin(), "mock");
    options.insert(options.end(), {"--", BuiltProgram("self_monitoring"), what});
    return box_.Perfrig(options);
  }

  const Sandbox box_;
};

TEST_F(MockCommand, AThreadWorksTenMillisecondsBeforeItReadsItsCounter) {
  EXPECT_EQ(Monitor("count").out, "30000000\n");
}

TEST_F(MockCommand, EachThreadCountsItsOwnWorkThroughAnyCopyOfTheDescriptor) {
  EXPECT_EQ(Monitor("thread").out, "6000\n3000\n");
}

TEST_F(MockCommand, SamplesReachTheRingAndSignalsTheThread) {
  EXPECT_EQ(Monitor("sample").out, "10 signals from the event, 160 bytes\n");
}

TEST_F(MockCommand, LogsEachAttrAndCall) {
  Monitor("count", {"--log", "calls"});
  EXPECT_THAT(
      box_.Read("calls"),
      ContainsRegex(
          "open event=1 tid=0 cpu=-1 group=0 flags=0x0 type=0 size=[0-9]+ config=0x1 -> ok\n"
          "[0-9]+ read event=1 value=30000000 enabled=0 running=0 -> ok\n"));
}

TEST_F(MockCommand, RefusesAsTheHardwareThePolicyOrAnInjectionSays) {
  EXPECT_THAT(Monitor("count", {"--hardware", "no-pmu"}).err, HasSubstr("open: No such file"));
  EXPECT_THAT(Monitor("count", {"--paranoid", "2"}).err, HasSubstr("open: Permission denied"));
  EXPECT_THAT(Monitor("count", {"--inject", "open:config=EBUSY"}).err,
              HasSubstr("open: Device or resource busy"));
  EXPECT_EQ(Monitor("count", {"--inject", "open:sample_type.IP=EBUSY"}).err, "");
  EXPECT_EQ(Monitor("thread", {"--inject", "read=EIO@2"}).out, "6000\n0\n");
  EXPECT_EQ(Monitor("sample", {"--fault", "period-one-too-long"}).out,
            "9 signals from the event, 144 bytes\n");
}

TEST_F(MockCommand, NamesAMistakeInItsOptions) {
  for (const auto& [option, value, message] :
       {std::tuple{"--inject", "opne=EIO", "did you mean 'open'"},
        {"--inject", "open=EINVL", "did you mean 'EINVAL'"},
        {"--inject", "open:precise=EIO", "did you mean 'precise_ip'"},
        {"--inject", "open=EIO@0", "from 1"},
        {"--hardware", "hybird", "did you mean 'hybrid'"}}) {
    const Printed printed = Monitor("count", {option, value});
    EXPECT_EQ(printed.exit_code, 2);
    EXPECT_THAT(printed.err, HasSubstr(message));
  }
}

TEST_F(MockCommand, RefusesAProgramThatItCannotIntercept) {
  const Printed around = Monitor("around");
  EXPECT_EQ(around.exit_code, 2);
  EXPECT_THAT(around.err, HasSubstr("without going through libc"));
  box_.Write("script", "#!" + BuiltProgram("statically_linked") + "\n");
  std::filesystem::permissions(box_.Path("script"), std::filesystem::perms::owner_all);
  for (const std::string& program : {BuiltProgram("statically_linked"), box_.Path("script")}) {
    const Printed printed = box_.Perfrig({"mock", "--", program});
    EXPECT_EQ(printed.exit_code, 2);
    EXPECT_THAT(printed.err, HasSubstr("statically linked"));
  }
}

TEST_F(MockCommand, PassesOnStreamsAndStatusAndShowsTheModelsMachine) {
  const Printed printed = box_.Perfrig(
      {"mock", "--hardware", "hybrid", "--", "sh", "-c",
       "cat - /sys/bus/event_source/devices/cpu_atom/cpus; getconf _NPROCESSORS_ONLN; exit 5"},
      "in\n");
  EXPECT_EQ(printed.out, "in\n2-3\n4\n");
  EXPECT_EQ(printed.exit_code, 5);
  EXPECT_EQ(box_.Perfrig({"mock", "--", "sh", "-c", "kill -TERM $$"}).exit_code, 128 + 15);
}

TEST_F(MockCommand, ARunOfSeveralCasesForksPerfFromAServer) {
  if (!FindProgram("perf") || !std::filesystem::exists("/proc/thread-self/children") ||
      box_.Perfrig({"mock", "--", "perf", "stat", "true"}).exit_code != 0) {
    GTEST_SKIP() << "needs a dynamically linked perf, and CONFIG_PROC_CHILDREN";
  }
  if (box_.Run({"head", "-c2", *FindProgram("perf")}).out == "#!")
    GTEST_SKIP() << "perf is a script";
  std::string suite = R"(
suite: served
description: A fork has the command line of its server
mock: {program: [sh, -c, 'grep -c -e --[v]ersion /proc/$PPID/cmdline']}
cases:
)";
  for (const char* name : {"a", "b", "c", "d"}) {
    suite += fmt::format(
        "  - {{name: {}, on: perf, measure: {{run: stat, stream: stdout, output: '1'}}}}\n", name);
  }
  const std::string file = box_.Write("served.yaml", suite);
  const Printed several = box_.Perfrig({"run", "served", "--fixtures", file});
  EXPECT_THAT(several.out, HasSubstr("PASS: 4 passed")) << several.err;
  EXPECT_EQ(box_.Perfrig({"run", "served.a", "--fixtures", file}).exit_code, 1);
}

TEST_F(MockCommand, StockPerfCountsOnBothKindsOfCoreAndSamplesBranches) {
  if (!FindProgram("perf")) GTEST_SKIP() << "needs perf";
  const std::string counts = box_.Perfrig({"mock", "--hardware", "hybrid", "--", "perf", "stat",
                                           "-x,", "--no-scale", "-e", "cycles", "true"})
                                 .err;
  EXPECT_THAT(counts, testing::AllOf(HasSubstr("100000000,,cpu_core/cycles/"),
                                     HasSubstr("100000000,,cpu_atom/cycles/")));
  box_.Perfrig({"mock", "--work", "20", "--", "perf", "record", "-o", "perf.data", "-N", "-b", "-c",
                "1000000", "true"});
  EXPECT_THAT(box_.Perfrig({"check", "perf.data"}).out, HasSubstr(" 40 samples"));
  EXPECT_THAT(box_.Perfrig({"script", "-i", "perf.data", "-F", "brstack"}).out,
              HasSubstr("/M/-/-/20/"));
}

}  // namespace
}  // namespace perfrig
