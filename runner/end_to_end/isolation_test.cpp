// Whatever a case does is one result, and the run goes on.

#include <fcntl.h>
#include <sched.h>

#include <csignal>
#include <filesystem>

#include "harness/core/base/file_descriptor.h"
#include "runner/end_to_end/misbehaving_run.h"

namespace perfrig {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Isolation : public MisbehavingRun {
 protected:
  // Runs good.passes and then hang.quietly, and sends `signal` once that hangs.
  void SignalWhileHanging(int signal, ExitStatus& status) {
    std::filesystem::create_directory(box_.Path("tmp"));
    Subprocess runner =
        ASSERT_OK(Subprocess::Start({Argv("run", {"good.passes", "hang.quietly", "-j1", "--json",
                                                  "results.json", "--junit", "results.xml"}),
                                     {{"TMPDIR=" + box_.Path("tmp")}},
                                     box_.Path("")},
                                    {}));
    Await([&] { return Exists("hang.pid"); });
    EXPECT_TRUE(Exists("outside"));
    runner.Signal(signal);
    status = runner.Wait();
  }
};

TEST_F(Isolation, EachWayOfFailingIsOneResult) {
  EXPECT_EQ(Run({"bad", "good"}), 1);
  EXPECT_EQ(Outcome("good.passes/core"), "pass: ");
  EXPECT_EQ(Outcome("good.skips/core"), "skip: no moon");
  EXPECT_EQ(Outcome("bad.fails/core"), "fail: sample 3 expected one actual two");
  EXPECT_EQ(Outcome("bad.aborts/core"), "crash: ended early with signal 6 (Aborted)");
  EXPECT_EQ(Outcome("bad.exits_early/core"), "crash: ended early with exit status 0");
  EXPECT_THAT(Outcome("bad.lets_its_child_finish/core"), StartsWith("crash:"));
  EXPECT_THAT(Outcome("bad.throws/core"), AllOf(StartsWith("fail:"), HasSubstr("thrown")));
  EXPECT_THAT(Outcome("bad.ignores_a_mock/core"), StartsWith("fail:"));
  EXPECT_THAT(Outcome("bad.fails_then_skips/core"), StartsWith("fail:"));
}

TEST_F(Isolation, FailuresBeforeACrashAreKept) {
  Run({"bad.crashes"});
  const CaseResult result = ResultOf("bad.crashes/core");
  EXPECT_EQ(result.status, Status::kCrash);
  ASSERT_EQ(result.failures.size(), 2);
  EXPECT_EQ(result.failures[0].message, "before the crash");
}

TEST_F(Isolation, FloodsAreCutToTheirEnd) {
  Run({"bad.floods_then_fails", "bad.fails_without_end", "good.talks"});
  EXPECT_THAT(ResultOf("bad.floods_then_fails/core").output, EndsWith(" 199999\n"));
  EXPECT_EQ(ResultOf("bad.fails_without_end/core").failures.back().message,
            "and 4950 more failures");
  EXPECT_LT(box_.Read("results.json").size(), 30'000);
  EXPECT_THAT(printed_.out, Not(HasSubstr("chatter")));
}

TEST_F(Isolation, HangsTimeOutAndLeaveNoProcess) {
  EXPECT_EQ(Run({"hang", "--timeout", "2", "-j2"}), 1);
  EXPECT_EQ(Outcome("hang.quietly/core"), "timeout: still running after 2 s");
  EXPECT_EQ(Outcome("hang.flooding/core"), "timeout: still running after 2 s");
  EXPECT_FALSE(Lives("hang.pid"));
  EXPECT_FALSE(Lives("helper.pid"));
  EXPECT_FALSE(Exists("outside"));
}

TEST_F(Isolation, ASubjectThatAlwaysHangsIsGivenUp) {
  EXPECT_EQ(Run({"stuck", "--timeout", "0.05", "-j1"}), 1);
  EXPECT_THAT(Outcome("stuck.case_5/core"), StartsWith("timeout:"));
  EXPECT_EQ(Outcome("stuck.case_6/core"), "error: not run: 6 cases in a row timed out on core");
}

TEST_F(Isolation, LeakedChildrenFailTheirOwnCaseAndAreKilled) {
  EXPECT_EQ(Run({"leak", "good.passes", "-j3"}), 1);
  EXPECT_EQ(Outcome("leak.child/core"), "fail: left 1 running process(es) behind");
  EXPECT_EQ(Outcome("leak.daemon/core"), "fail: left 1 running process(es) behind");
  EXPECT_EQ(Outcome("good.passes/core"), "pass: ");
  EXPECT_FALSE(Lives("child.pid"));
  EXPECT_FALSE(Lives("daemon.pid"));
}

TEST_F(Isolation, CtrlCStillWritesTheReports) {
  ExitStatus status;
  SignalWhileHanging(SIGINT, status);
  EXPECT_EQ(status.code(), 3);
  EXPECT_EQ(Results().incomplete, "interrupted");
  EXPECT_EQ(Outcome("good.passes/core"), "pass: ");
  EXPECT_EQ(Outcome("hang.quietly/core"), "skip: not run: the run ended early");
  EXPECT_THAT(box_.Read("results.xml"), HasSubstr("<error message=\"interrupted\""));
  EXPECT_FALSE(Lives("hang.pid"));
  EXPECT_FALSE(Lives("helper.pid"));
  EXPECT_TRUE(std::filesystem::is_empty(box_.Path("tmp")));
}

TEST_F(Isolation, AKilledRunnerLeavesNothingAndSpoilsNoEarlierReport) {
  box_.Write("results.json", "earlier");
  ExitStatus status;
  SignalWhileHanging(SIGKILL, status);
  Await([&] { return std::filesystem::is_empty(box_.Path("tmp")); });
  EXPECT_FALSE(Lives("hang.pid"));
  EXPECT_FALSE(Lives("helper.pid"));
  EXPECT_FALSE(Exists("outside"));
  EXPECT_EQ(box_.Read("results.json"), "earlier");
}

TEST_F(Isolation, AClosedOutputLosesNoReport) {
  Pipe pipe = ASSERT_OK(Pipe::Create());
  pipe.read_end.Close();
  Subprocess runner = ASSERT_OK(Subprocess::Start(
      {.argv = Argv("run", {"good", "--json", "results.json"}), .folder = box_.Path("")},
      {.out = pipe.write_end.get()}));
  EXPECT_EQ(runner.Wait().code(), 0);
  EXPECT_EQ(Outcome("good.passes/core"), "pass: ");
}

TEST_F(Isolation, CasesRunInParallel) { EXPECT_EQ(Run({"meet", "-j2"}), 0) << printed_.out; }

TEST_F(Isolation, CasesTakeTurnsOnAResource) {
  EXPECT_EQ(Run({"turns", "-j4"}), 0) << printed_.out;
}

TEST_F(Isolation, AnExclusiveCaseRunsAlone) { EXPECT_EQ(Run({"alone"}), 0) << printed_.out; }

TEST_F(Isolation, SleepingCasesAreExtrasUnlessTheJobsAreSet) {
  EXPECT_EQ(Run({"doze", "-j1", "--timeout", "0.1"}), 1);
  for (const char* met : {"0", "1", "2", "3", "4"}) std::filesystem::remove(box_.Path(met));
  std::vector<std::string> argv = Argv("run", {"doze"});
  argv.insert(argv.begin(), {"taskset", "--cpu-list", std::to_string(sched_getcpu())});
  EXPECT_EQ(box_.Run(argv).exit_code, 0) << "five have to meet, and one CPU gives three jobs";
}

TEST_F(Isolation, NoForkRunsTheCaseInTheRunnerItself) {
  EXPECT_EQ(Run({"debugged", "--no-fork"}), 0);
  EXPECT_EQ(box_.Read("parent.pid"), std::to_string(getpid()));
  EXPECT_EQ(Run({"bad.fails", "--no-fork"}), 1);
  EXPECT_EQ(Run({"good", "--no-fork"}), 2);
}

TEST_F(Isolation, GoogleTestsOwnVariablesCannotSilenceACase) {
  std::vector<std::string> argv = Argv("run", {"bad.fails"});
  argv.insert(argv.begin(),
              {"env", "GTEST_FILTER=none", "GTEST_TOTAL_SHARDS=2", "GTEST_SHARD_INDEX=1"});
  EXPECT_THAT(box_.Run(argv).out, HasSubstr("actual    two"));
}

}  // namespace
}  // namespace perfrig
