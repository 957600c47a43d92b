// baseline, --baseline, compare, merge and bisect.

#include "runner/end_to_end/misbehaving_run.h"

namespace perfrig {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

using Statuses = std::vector<std::pair<std::string, Status>>;

class Gate : public MisbehavingRun {
 protected:
  int RunAgainst(const std::string& entries, std::vector<std::string> words) {
    words.insert(words.end(),
                 {"--baseline", box_.Write("baseline.yaml", "baseline: 1\nexpect:\n" + entries)});
    return Run(std::move(words));
  }

  std::string WriteRun(const std::string& name, const Statuses& statuses,
                       Environment host = {}) const {
    RunResults run = {{std::move(host)}};
    for (const auto& [id, status] : statuses) run.results.push_back({id, status, "why `|` <b>"});
    return box_.Write(name, ToJson(run));
  }
};

TEST_F(Gate, ARunHoldsAgainstItsOwnBaseline) {
  ASSERT_EQ(Run({"good", "bad", "needy"}), 1);
  ASSERT_EQ(box_.Perfrig({"baseline", "results.json", "-o", "baseline.yaml"}).exit_code, 0);
  EXPECT_EQ(Run({"good", "bad", "needy", "--baseline", "baseline.yaml"}), 0) << printed_.out;
  EXPECT_THAT(Outcome("bad.aborts/core"), StartsWith("xfail: in the baseline"));
  // A part of the cases is no loss, and a judged run gives the same baseline again.
  EXPECT_EQ(box_.Perfrig({"baseline", "results.json", "-o", "baseline.yaml"}).exit_code, 0);
  EXPECT_THAT(box_.Read("baseline.yaml"), HasSubstr("status: crash"));
  EXPECT_TRUE(Exists("baseline.yaml.old"));
  EXPECT_EQ(Run({"good.passes", "--baseline", "baseline.yaml"}), 0);
}

TEST_F(Gate, ANewFailureIsRedAndAKnownOneIsNot) {
  const std::string known = "- {status: fail, cases: 'bad.*', reason: old, link: 'bug 7'}";
  EXPECT_EQ(RunAgainst(known, {"bad.fails"}), 0);
  EXPECT_EQ(Outcome("bad.fails/core"), "xfail: in the baseline: old");
  EXPECT_EQ(RunAgainst(known, {"bad.aborts"}), 1) << "a crash is worse than a wrong answer";
  EXPECT_EQ(RunAgainst(known, {"needy.broken"}), 1);
  EXPECT_EQ(RunAgainst(known + "\n- {status: pass, cases: bad.fails/core}", {"bad.fails"}), 1);
}

TEST_F(Gate, ABaselineReadsTheSameHoweverItWasSaved) {
  const std::string path =
      box_.Write("für die CI/base line.yaml",
                 "\xef\xbb\xbf"
                 "baseline:\t'1'\r\nexpect:\r\n- status: \"fail\" \r\n  when: {kernel: '>=2.6'}\r\n"
                 "  reason: größer\t# why\r\n\r\n  cases:\r\n    - bad.fails/core\r\n");
  EXPECT_EQ(Run({"bad.fails", "--baseline", path}), 0) << printed_.err;
  EXPECT_EQ(Outcome("bad.fails/core"), "xfail: in the baseline: größer");
}

TEST_F(Gate, AnEntryAppliesOnlyWithinItsScope) {
  const auto run_when = [&](const std::string& when) {
    return RunAgainst("- {status: fail, cases: bad.fails/core, when: " + when + "}", {"bad.fails"});
  };
  EXPECT_EQ(run_when("{kernel: '>=2.6', architecture: '*64', cpu: '*'}"), 0);
  EXPECT_EQ(run_when("{architecture: amd64}") + run_when("{architecture: arm64}"), 1);
  EXPECT_EQ(run_when("{kernel: 2.6}"), 1);
  EXPECT_EQ(run_when("{architecture: s390x}"), 1);
  EXPECT_EQ(run_when("{cpu: 'Alpha*'}"), 1);
  EXPECT_EQ(run_when("{perf: 6.1}"), 1);
}

TEST_F(Gate, ACaseThatUsedToPassMustNotSkipOrVanish) {
  EXPECT_EQ(RunAgainst("- {status: pass, cases: good.skips/core}", {"good"}), 1);
  EXPECT_EQ(Outcome("good.skips/core"), "fail: used to pass, and now skips: no moon");
  EXPECT_EQ(RunAgainst("- {status: pass, cases: good.skips/core, intermittent: true}", {"good"}),
            0);
  EXPECT_EQ(RunAgainst("- {status: pass, cases: good.passed/core}", {"good"}), 1);
  EXPECT_EQ(Outcome("good.passed/core"),
            "fail: used to pass, and is now missing; did you mean 'good.passes/core'?");
  EXPECT_EQ(RunAgainst("- {status: pass, cases: good.passed/core}", {"needy.present"}), 0);
}

TEST_F(Gate, AKnownFailureThatPassesIsReported) {
  EXPECT_EQ(RunAgainst("- {status: fail, cases: good.passes/core}", {"good"}), 0);
  EXPECT_THAT(printed_.out, HasSubstr("XPASS good.passes/core"));
  RunAgainst("- {status: fail, cases: good.passes/core, intermittent: yes}", {"good"});
  EXPECT_EQ(Outcome("good.passes/core"), "pass: ");
}

TEST_F(Gate, AMistakeInABaselineIsNamedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"- {status: fail, cases: good.pases/core}",
       ":3:25: unknown case 'good.pases/core'; did you mean 'good.passes/core'"},
      {"- {status: fail, cases: gdo}", ":3:25: unknown suite or case 'gdo'"},
      {"- {status: fial, cases: good}", ":3:12: unknown status 'fial'; did you mean 'fail'"},
      {"- {status: fail, cases: good, when: {kernal: 6}}",
       ":3:38: unknown key 'kernal'; did you mean 'kernel'"},
      {"- {status: fail, cases: good, when: {kernel: new}}", ":3:46: expected versions"}};
  for (const auto& [entry, message] : mistakes) {
    EXPECT_EQ(RunAgainst(entry, {"good"}), 2);
    EXPECT_THAT(printed_.err, HasSubstr("baseline.yaml" + message));
  }
}

TEST_F(Gate, ABaselineOfSeveralRunsScopesWhatDiffers) {
  const auto on = [](const char* kernel) {
    return Environment{.platform = {kernel, "6.1", "x86_64"}};
  };
  const std::string text =
      box_.Perfrig({"baseline",
                    WriteRun("1", {{"a.old/core", Status::kFail}, {"a.odd/core", Status::kPass}},
                             on("6.1.0-9")),
                    WriteRun("2", {{"a.old/core", Status::kPass}, {"a.odd/core", Status::kPass}},
                             on("6.12.3")),
                    WriteRun("3", {{"a.old/core", Status::kPass}, {"a.odd/core", Status::kFail}},
                             on("6.12.3"))})
          .out;
  EXPECT_THAT(
      text,
      ContainsRegex("status: fail\n +when: .kernel: \"6.1\".\n[^\n]*\n +cases:\n +- a.old/core"));
  EXPECT_THAT(text,
              ContainsRegex("\"6.12\".\n +intermittent: true\n[^\n]*\n +cases:\n +- a.odd/core"));
}

TEST_F(Gate, CompareAppliesTheSameRules) {
  using enum Status;
  const auto compare = [&](Status before, std::optional<Status> now) {
    Statuses statuses = {{"a.other/core", kPass}};
    if (now) statuses.emplace_back("a.b/core", *now);
    return box_
        .Perfrig({"compare", WriteRun("old", {{"a.b/core", before}}), WriteRun("new", statuses)})
        .exit_code;
  };
  for (const Status worse : {kFail, kSkip, kCrash, kTimeout, kError})
    EXPECT_EQ(compare(kPass, worse), 1);
  for (const Status any : {kPass, kFail, kSkip, kFlaky}) EXPECT_EQ(compare(kFail, any), 0);
  EXPECT_EQ(compare(kPass, std::nullopt), 1);
  EXPECT_EQ(compare(kSkip, std::nullopt), 0);
  EXPECT_EQ(compare(kSkip, kFail), 1);
  EXPECT_EQ(compare(kXfail, kFail), 1);
  EXPECT_EQ(compare(kPass, kFlaky), 0);
}

TEST_F(Gate, CompareShowsTheEnvironmentFirstAndKeepsTextInert) {
  WriteRun("old", {{"a.b/core", Status::kPass}}, {.platform = {"6.1"}});
  WriteRun("new", {{"a.b/core", Status::kFail}}, {.platform = {"6.2"}});
  EXPECT_EQ(box_.Perfrig({"compare", "old", "new", "--markdown", "out.md"}).out,
            "The environment differs\n  kernel: 6.1 -> 6.2\n\n"
            "New failures (1)\n  a.b/core: pass -> fail: why `|` <b>\n\n"
            "FAIL: 1 regressed, 0 fixed, 0 unchanged\n");
  EXPECT_THAT(box_.Read("out.md"), HasSubstr("| `a.b/core` | `pass` | `fail: why '\\|' <b>` |\n"));
}

TEST_F(Gate, AResultsFileThatCannotBeUsedIsNamedWithTheCause) {
  const std::vector<std::pair<std::string, std::string>> files = {
      {"{\"schema\":1,\n", "not JSON: parse error at line 2"},
      {"[]", "not a results file"},
      {std::string(1'000'000, '[') + std::string(1'000'000, ']'), "not a results file"},
      {R"({"schema":2,"results":[]})", "schema 2, but this perfrig reads schema 1"},
      {R"({"schema":1,"environment":{},"results":[{"id":"a.b/c","status":"pas"}]})",
       "results: item 1: status: unknown status 'pas'; did you mean 'pass'?"},
      {R"({"schema":1,"environment":{},"results":[{"id":"a","status":"pass"}]})",
       "'a' is not an id"}};
  for (const auto& [content, message] : files) {
    const Printed printed = box_.Perfrig({"merge", box_.Write("bad.json", content)});
    EXPECT_EQ(printed.exit_code, 2);
    EXPECT_THAT(printed.err, HasSubstr("bad.json: " + message));
  }
}

TEST_F(Gate, MergedShardsAreTheWholeRunAndNoneMayBeMissing) {
  for (const std::string shard : {"1", "2", "3"}) {
    box_.Run(Argv("run", {"good", "needy", "--shard", shard + "/3", "--json", shard}));
  }
  EXPECT_EQ(box_.Perfrig({"merge", "1", "2", "3", "--json", "results.json"}).exit_code, 1);
  EXPECT_EQ(TallyOf(Results().results).ToString(), "5 passed, 2 failed, 3 skipped");
  const Printed printed = box_.Perfrig({"merge", "1", "3"});
  EXPECT_EQ(printed.exit_code, 2);
  EXPECT_THAT(printed.err, HasSubstr("missing shard 2/3"));
  EXPECT_EQ(box_.Perfrig({"merge", "1", "3", "3"}).exit_code, 2);
  box_.Run(Argv("run", {"good", "--shard", "2/3", "--json", "other"}));
  EXPECT_THAT(box_.Perfrig({"merge", "1", "other", "3"}).err, HasSubstr("different selections"));
}

TEST_F(Gate, MergedHostsKeepTheirOwnResults) {
  WriteRun("1", {{"a.b/core", Status::kPass}}, {"east", {"6.1"}});
  WriteRun("2", {{"a.b/core", Status::kFail}}, {"west", {"6.1"}});
  WriteRun("3", {{"a.b/core", Status::kPass}}, {"west", {"6.2"}});
  const Printed printed = box_.Perfrig({"merge", "1", "2", "3", "--json", "results.json"});
  EXPECT_THAT(printed.out, HasSubstr("FAIL a.b/core on west\n"));
  const RunResults merged = Results();
  EXPECT_EQ(merged.EnvironmentOf(merged.results.at(2)).platform.kernel, "6.2");
  EXPECT_EQ(box_.Perfrig({"merge", "1", "1"}).exit_code, 2);
  // A host that drops out is lost coverage.
  box_.Perfrig({"merge", "1", "2", "--json", "fewer.json"});
  EXPECT_THAT(box_.Perfrig({"compare", "results.json", "fewer.json"}).out,
              HasSubstr("missing now (1)\n  a.b/core on west+2"));
}

TEST_F(Gate, BisectFindsTheBadCommitPastOnesThatCannotBeJudged) {
  if (!FindProgram("git")) GTEST_SKIP() << "needs git";
  const auto git = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@invalid"});
    return box_.Run(std::move(words));
  };
  git({"init", "-q"});
  for (int commit = 1; commit <= 9; ++commit) {
    Script("perf", commit < 7 ? "echo perf version 6.1" : "exit 1");
    Script("build", commit == 4 || commit == 5 ? "exit 1" : "true");
    git({"add", "."});
    git({"commit", "-q", "--allow-empty", "-m", fmt::format("Change {}", commit)});
  }
  git({"bisect", "start", "HEAD", "HEAD~8"});
  const Printed printed = git({"bisect", "run", BuiltProgram("perfrig_misbehaving"), "bisect",
                               "tool", "--perf", "./perf", "--", "./build"});
  EXPECT_THAT(printed.out, ContainsRegex("is the first bad commit\n([^\n]*\n){4} +Change 7\n"));
  EXPECT_THAT(git({"bisect", "log"}).out, HasSubstr("git bisect skip"));

  EXPECT_EQ(box_.Run(Argv("bisect", {"good.skips"})).exit_code, 125);
  EXPECT_EQ(box_.Run(Argv("bisect", {"godo"})).exit_code, 128);
  EXPECT_EQ(box_.Run(Argv("bisect", {"--typo"})).exit_code, 128);
}

}  // namespace
}  // namespace perfrig
