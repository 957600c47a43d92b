// perfrig coverage, on a three-branch "perf" whose lines are known.

#include "runner/end_to_end/misbehaving_run.h"

namespace perfrig {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// Lines 2 to 7 hold code. Asked for its version, it runs 2, 3, 4 and 5.
constexpr std::string_view kProgram = R"(#include <stdio.h>
int main(int count, char** words) {
  if (words[1][2] == 'v') {
    puts("perf version 6.1");
    return 0; }
  puts("never");
  return 1; }
)";

constexpr std::string_view kPatch = R"(Subject: a change

--- a/tools/perf.c
+++ b/tools/perf.c
@@ -1 +1 @@
-#include <old.h>
+#include <stdio.h>
@@ -4,2 +4,3 @@ main
-++ old
+    puts("perf version 6.1");
     return 0; }
+  puts("never");
--- /dev/null
+++ b/README
@@ -0,0 +1 @@
+Words
-- 
2.39
)";

class Coverage : public MisbehavingRun {
 protected:
  void SetUp() override {
    if (!FindProgram("genhtml")) GTEST_SKIP() << "needs lcov";
  }

  int Cover(std::vector<std::string> words) {
    words.insert(words.end(), {"-o", "out"});
    printed_ = box_.Run(Argv("coverage", std::move(words)));
    return printed_.exit_code;
  }

  void BuildProgram() const {
    box_.Write("tools/perf.c", kProgram);
    box_.Write("tools/unused.c", "int Unused() { return 1; }\n");
    ASSERT_EQ(box_.Run({"gcc", "--coverage", "tools/perf.c", "-o", "perf"}).exit_code, 0);
    ASSERT_EQ(box_.Run({"gcc", "--coverage", "-c", "tools/unused.c"}).exit_code, 0);
  }
};

TEST_F(Coverage, AbiItemsAreExercisedSkippedOrUntested) {
  EXPECT_EQ(Cover({"abi", "--json", "results.json"}), 0) << printed_.err;
  const std::string table = box_.Read("out/abi.tsv");
  EXPECT_THAT(table, HasSubstr("item\tkernel\tmock\nsample.IP\texercised\texercised\n"));
  EXPECT_THAT(table, HasSubstr("sample.BRANCH_STACK\tskipped\texercised\n"));
  EXPECT_THAT(table, HasSubstr("ioctl.REFRESH\tuntested\tuntested\n"));
  EXPECT_TRUE(Exists("out/abi/index.html"));
  EXPECT_EQ(Cover({"--results", "results.json", "--fail-under", "1"}), 0);
  EXPECT_EQ(Cover({"--results", "results.json", "--fail-under", "2"}), 1);
}

TEST_F(Coverage, LinesAreThoseOfThisRunAlone) {
  BuildProgram();
  box_.Run({"./perf", "other"});
  EXPECT_EQ(Cover({"tool", "--perf", "./perf", "--build", ".", "--fail-under", "57"}), 0)
      << printed_.err;
  EXPECT_THAT(printed_.out, ContainsRegex("unused.c +0.0%  0/1\n +all lines +57.1%  4/7"));
  EXPECT_THAT(box_.Read("out/code.info"), HasSubstr("DA:5,1\nDA:6,0\nDA:7,0\nLF:6\nLH:4\n"));
  EXPECT_TRUE(Exists("out/code/index.html"));
  EXPECT_EQ(Cover({"tool", "--perf", "./perf", "--build", ".", "--fail-under", "58"}), 1);
  Cover({"--existing-counts", "--build", ".", "--exclude", "unused.c"});
  EXPECT_THAT(box_.Read("out/code.info"), HasSubstr("DA:5,0\nDA:6,1\n"));
}

TEST_F(Coverage, APatchIsJudgedByItsOwnLines) {
  BuildProgram();
  box_.Write("change.patch", kPatch);
  EXPECT_EQ(Cover({"tool", "--perf", "./perf", "--build", ".", "--diff", "change.patch",
                   "--fail-under", "55"}),
            1);
  EXPECT_THAT(printed_.out,
              ContainsRegex("README +not measured\n +tools/perf.c +50.0%  1/2  never ran: 6\n"));
}

TEST_F(Coverage, WhatCannotBeMeasuredIsAnError) {
  EXPECT_EQ(Cover({"good", "--build", "."}), 2);
  EXPECT_THAT(printed_.err, HasSubstr("no .gcno file"));
  BuildProgram();
  EXPECT_EQ(Cover({"good", "--build", "."}), 2);
  EXPECT_THAT(printed_.err, HasSubstr("nothing wrote counts"));
  EXPECT_EQ(Cover({"good", "--build", ".", "--diff", "tools/perf.c"}), 2);
  EXPECT_THAT(printed_.err, HasSubstr("not a unified diff"));
}

}  // namespace
}  // namespace perfrig
