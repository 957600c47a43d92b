#include <gmock/gmock.h>

#include "runner/end_to_end/observing.h"

namespace perfrig {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Stat : public ObservingTest {
 protected:
  // The first field of the one line that `stat -x,` prints.
  int64_t CountOf(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"stat", "-x,", "-e", "page-faults:u"});
    const Printed printed = sandbox.Perfrig(arguments);
    EXPECT_EQ(printed.exit_code, 0) << printed.err;
    return std::atoll(printed.err.c_str());
  }
};

TEST_F(Stat, CountsTheProgramsPageFaults) {
  const int64_t few = CountOf({"--", Toucher(), "1000"});
  const int64_t many = CountOf({"--", Toucher(), "6000"});
  EXPECT_NEAR(many - few, 5000, 50);
}

TEST_F(Stat, CountsChildrenUnlessToldNotTo) {
  const std::string script = Toucher() + " 5000; true";
  EXPECT_GT(CountOf({"sh", "-c", script}), 5000);
  EXPECT_LT(CountOf({"-i", "sh", "-c", script}), 1000);
}

TEST_F(Stat, AttachesToAProcessOnceHoweverOftenItIsNamed) {
  const Printed printed =
      ScriptWithWaitingToucher(R"("$perfrig" stat -x, -e faults:u -p $pid,$pid sh -c "$touch")");
  EXPECT_NEAR(std::atoll(printed.err.c_str()), 3000, 100) << printed.err;
}

TEST_F(Stat, StopsWhenTheAttachedProcessEnds) {
  const Printed printed = ScriptWithWaitingToucher(R"("$perfrig" stat -p $pid -o counts &
      until [ -e counts ]; do sleep 0.01; done; sh -c "$touch"; wait $!)");
  EXPECT_EQ(printed.exit_code, 0) << printed.err;
  EXPECT_THAT(sandbox.Read("counts"), HasSubstr("stats for process id"));
}

TEST_F(Stat, PrintsPerfsTable) {
  const Printed printed = sandbox.Perfrig({"stat", "echo", "hello"});
  EXPECT_EQ(printed.out, "hello\n");
  EXPECT_THAT(printed.err, HasSubstr("\n Performance counter stats for 'echo hello':\n\n"));
  EXPECT_THAT(printed.err, ContainsRegex(" msec task-clock(:u)? +# +[0-9.]+ CPUs utilized"));
  EXPECT_THAT(printed.err,
              ContainsRegex("[0-9]\\.[0-9]{9} seconds time elapsed\n\n.* seconds user\n"));
}

TEST_F(Stat, RepeatsAndPrintsIntervals) {
  EXPECT_THAT(sandbox.Perfrig({"stat", "-r", "3", "-e", "cs", "true"}).err, HasSubstr("(3 runs)"));
  EXPECT_THAT(sandbox.Perfrig({"stat", "-I", "10", "-j", "-e", "cs", "sleep", "0.05"}).err,
              ContainsRegex("^\\{\"interval\" : [0-9.]+, \"counter-value\""));
}

TEST_F(Stat, GivesTheProgramsExitCode) {
  EXPECT_EQ(sandbox.Perfrig({"stat", "sh", "-c", "exit 7"}).exit_code, 7);
  EXPECT_EQ(sandbox.Perfrig({"stat", "sh", "-c", "kill -9 $$"}).exit_code, 128 + 9);
}

TEST_F(Stat, RefusesMistakesBeforeRunningAnything) {
  const std::pair<std::vector<std::string>, const char*> kMistakes[] = {
      {{"-e", "page-fault"}, "did you mean 'page-faults'?\n  page-fault\n  ^"},
      {{"-p", ""}, "--pid"},
      {{"-p", "2147483647"}, "there is no process 2147483647"},
      {{"-C", "16000"}, "the online CPUs are"},
      {{"-a", "-p", "1"}, "cannot go with"},
      {{"-x,", "-j"}, "cannot go together"},
      {{"-o", "missing/counts"}, "missing/counts"},
  };
  for (auto [arguments, message] : kMistakes) {
    arguments.insert(arguments.begin(), "stat");
    arguments.insert(arguments.end(), {"--", "echo", "ran"});
    const Printed printed = sandbox.Perfrig(arguments);
    EXPECT_EQ(printed.exit_code, 2) << message;
    EXPECT_THAT(printed.err, HasSubstr(message));
    EXPECT_EQ(printed.out, "") << message;
  }
}

}  // namespace
}  // namespace perfrig
