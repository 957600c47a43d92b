// Selecting cases, and the verdict and reports that a run gives.

#include <filesystem>
#include <pugixml.hpp>
#include <sstream>

#include "runner/end_to_end/misbehaving_run.h"

namespace perfrig {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Running : public MisbehavingRun {
 protected:
  std::vector<std::string> Ids() const {
    std::vector<std::string> ids;
    for (const CaseResult& result : Results().results) ids.push_back(result.id);
    return ids;
  }

  Printed RunWithPath(const std::string& path, std::vector<std::string> words) const {
    words = Argv("run", std::move(words));
    words.insert(words.begin(), {"env", "PATH=" + path});
    return box_.Run(words);
  }
};

TEST_F(Running, PatternsAreSuitesCasesOrGlobs) {
  Run({"good.passes", "needy.present/core", "*.tag*"});
  EXPECT_THAT(Ids(), ElementsAre("good.passes/core", "good.tagged/core", "needy.present/core"));
  Run({"good", "--skip", "good.[ms]*", "--skip", "*.talks/core"});
  EXPECT_THAT(Ids(), ElementsAre("good.passes/core", "good.tagged/core"));
  Run({"--tag", "quick"});
  EXPECT_THAT(Ids(), ElementsAre("good.tagged/core"));
}

TEST_F(Running, UnknownNamesAreErrorsThatSuggestTheNearest) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> typos = {
      {{"godo"}, "'good'"},
      {{"good.pases"}, "'good.passes'"},
      {{"tagged"}, "'good.tagged'"},
      {{"good", "--skip", "good.skip/core"}, "'good.skips/core'"},
      {{"good", "--tag", "quik"}, "'quick'"},
      {{"good", "--on", "core,prf"}, "'perf'"},
      {{"good", "--require", "test.absnt"}, "'test.absent'"},
      {{"good", "--retrys", "1"}, "'--retries'"}};
  for (const auto& [words, nearest] : typos) {
    EXPECT_EQ(Run(words), 2) << words.back();
    EXPECT_THAT(printed_.err, HasSubstr("did you mean " + nearest));
  }
}

TEST_F(Running, NothingRunIsNoVerdict) {
  EXPECT_EQ(Run({"good", "--on", "mock"}), 3);
  EXPECT_EQ(Run({"good.skips", "--ktap", "-"}), 3);
  EXPECT_THAT(printed_.out, HasSubstr("\nnot ok 2 verdict"));
  EXPECT_THAT(printed_.err, HasSubstr("every case was skipped\nNO VERDICT"));
}

TEST_F(Running, NeedsDecideBetweenSkipAndFailure) {
  EXPECT_EQ(Run({"needy"}), 1);
  EXPECT_EQ(Outcome("needy.present/core"), "pass: ");
  EXPECT_EQ(Outcome("needy.absent/core"), "skip: no PMU");
  EXPECT_EQ(Outcome("needy.derived/core"), "skip: no PMU");
  EXPECT_EQ(Outcome("needy.broken/core"), "fail: test.broken is broken: counts nothing");
  EXPECT_THAT(Outcome("needy.crashing/core"), StartsWith("fail: test.crashing is broken: ended"));
  EXPECT_THAT(printed_.out, HasSubstr("Skipped 2 cases: no PMU\n  remedy: buy one\n"));
}

TEST_F(Running, ARequiredCapabilityTurnsSkipsIntoFailures) {
  EXPECT_EQ(Run({"needy.derived", "good.passes"}), 0);
  EXPECT_EQ(Run({"needy.derived", "good.passes", "--require", "test.absent"}), 1);
  EXPECT_EQ(Run({"needy.derived", "good.passes", "--require", "test.derived"}), 1);
}

TEST_F(Running, DisruptiveCasesSpareTheRealKernelUnlessAskedFor) {
  Run({"risky"});
  EXPECT_EQ(Outcome("risky.pokes/mock"), "pass: ");
  EXPECT_THAT(Outcome("risky.pokes/kernel"), StartsWith("skip: could hang"));
  Run({"--tag", "disruptive"});
  EXPECT_EQ(Outcome("risky.pokes/kernel"), "pass: ");
}

TEST_F(Running, AMissingPerfIsSkippedUnlessAskedFor) {
  const Printed printed = RunWithPath("/nonexistent", {"good", "tool"});
  EXPECT_EQ(printed.exit_code, 0);
  EXPECT_THAT(printed.out,
              HasSubstr("Skipped 1 case: there is no perf on PATH\n  remedy: install"));
  EXPECT_EQ(RunWithPath("/nonexistent", {"good", "tool", "--on", "core,perf"}).exit_code, 3);
  EXPECT_EQ(Run({"tool", "--perf", "./absent"}), 2);
  EXPECT_EQ(Run({"tool", "--perf", ""}), 2);
}

TEST_F(Running, WhatIsNoPerfFailsTheGate) {
  EXPECT_EQ(Run({"good", "tool", "--perf", "/bin/true"}), 1);
  EXPECT_EQ(Run({"good", "tool", "--perf", "/bin/false"}), 1);
  EXPECT_EQ(Run({"tool", "--perf", Script("hangs", "sleep 1000"), "--timeout", "0.2"}), 1);
  EXPECT_EQ(Run({"tool", "--perf", Script("works", "echo perf version 6.99.g1")}), 0);
  EXPECT_EQ(Results().hosts[0].platform.perf_version, "6.99.g1");
}

TEST_F(Running, AFailureShowsItsPlaceAndHowToRerunIt) {
  Run({"bad.fails", "good", "--seed", "7"});
  EXPECT_THAT(printed_.out,
              ContainsRegex("\nFAIL bad.fails/core +table.yaml:14\n"
                            "  sample 3\n    expected  one\n    actual    two\n"
                            "  rerun    perfrig_misbehaving run bad.fails/core --seed 7\n"));
  EXPECT_EQ(box_.Read("perfrig-out/bad.fails/core/evidence"), "kept");
}

TEST_F(Running, APassingRunLeavesNoFile) {
  EXPECT_EQ(box_.Run(Argv("run", {"good"})).exit_code, 0);
  EXPECT_TRUE(std::filesystem::is_empty(box_.Path("")));
}

TEST_F(Running, ARetriedPassIsFlakyAndNeverSilent) {
  EXPECT_EQ(Run({"unsteady.fails_once", "--retries", "3"}), 0);
  EXPECT_THAT(Outcome("unsteady.fails_once/core"), StartsWith("flaky: failed 1 of 2 runs (50%)"));
  EXPECT_THAT(printed_.out, HasSubstr("\nFLAKY unsteady.fails_once/core"));
  EXPECT_EQ(Run({"bad.fails", "--retries", "2"}), 1);
  EXPECT_EQ(ResultOf("bad.fails/core").runs, 3);
}

TEST_F(Running, RepeatGivesARateAndTheFailingSeed) {
  EXPECT_EQ(Run({"unsteady.fails_on_even_seeds", "--repeat", "5"}), 1);
  EXPECT_THAT(Outcome("unsteady.fails_on_even_seeds/core"),
              StartsWith("fail: failed 2 of 5 runs (40%)"));
  EXPECT_THAT(printed_.out, HasSubstr("fails_on_even_seeds/core --seed 2\n"));
}

TEST_F(Running, OnlyTheExactKnownWrongResultIsExcused) {
  const auto run_knowing = [&](const std::string& id, const std::string& when,
                               const std::string& wrong) {
    box_.Write("known.yaml", fmt::format("known:\n- {{case: {}, when: {}, reason: old, wrong: {}}}",
                                         id, when, wrong));
    return Run({"bad.fails", "good.passes", "--fixtures", "known.yaml"});
  };
  EXPECT_EQ(run_knowing("bad.fails/core", "{kernel: '>=2.6'}", "actual two"), 0);
  EXPECT_EQ(Outcome("bad.fails/core"), "xfail: known defect: old");
  EXPECT_EQ(run_knowing("bad.fails/core", "{kernel: '<2.6'}", "actual two"), 1);
  EXPECT_EQ(run_knowing("bad.fails/core", "{}", "actual tw"), 1);
  EXPECT_EQ(run_knowing("bad.fails/core", "{}", "[actual two, actual three]"), 1);
  EXPECT_EQ(run_knowing("bad.fails/core", "{}", "''"), 2);
  EXPECT_EQ(run_knowing("bad.fials/core", "{}", "actual two"), 2);
  run_knowing("good.passes/core", "{}", "anything");
  EXPECT_THAT(Outcome("good.passes/core"), StartsWith("xpass:"));
}

TEST_F(Running, ASubjectsTextStaysTextInEveryReport) {
  Run({"bad.writes_markup", "--junit", "results.xml", "--ktap", "results.tap"});
  const std::string shown = R"(<a href='x'>&amp;]]></script><img src=x> \x1b[31m\x01\xff\x0d)";
  EXPECT_THAT(printed_.out, AllOf(HasSubstr(shown), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(ResultOf("bad.writes_markup/core").failures.at(0).message, StartsWith(shown));

  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_file(box_.Path("results.xml").c_str()));
  EXPECT_THAT(junit.select_node("//failure").node().text().get(), HasSubstr(shown));
  EXPECT_FALSE(junit.select_node("//img"));

  std::vector<std::string> structure;
  std::istringstream ktap(box_.Read("results.tap"));
  for (std::string line; std::getline(ktap, line);) {
    if (!line.starts_with("    # | ") || line.find("TAP version") != line.npos)
      structure.push_back(line);
  }
  EXPECT_THAT(structure,
              ElementsAre("KTAP version 1", "1..1", "    KTAP version 1", "    # Subtest: bad",
                          "    1..1", "    not ok 1 bad.writes_markup/core", "not ok 1 bad"));
}

TEST_F(Running, AnUnwritableReportIsRefusedBeforeAnyCaseRuns) {
  for (const char* path : {"absent/results.xml", ".", "results.json", ""}) {
    EXPECT_EQ(Run({"debugged", "--junit", path}), 2) << path;
    EXPECT_TRUE(std::filesystem::is_empty(box_.Path(""))) << path;
  }
}

TEST_F(Running, AFullDiskCostsOnlyThatReport) {
  EXPECT_EQ(Run({"good", "--junit", "/dev/full"}), 2);
  EXPECT_THAT(printed_.err, HasSubstr("/dev/full: cannot write: No space left"));
  EXPECT_EQ(Outcome("good.passes/core"), "pass: ");
}

TEST_F(Running, AFullDiskSpoilsNoEarlierReportOrBaseline) {
  const auto on_small_disk = [&](const std::string& script) {
    return box_.Run({"unshare", "--map-root-user", "--mount", "sh", "-c",
                     "mkdir -p disk && mount -t tmpfs -o size=256k none disk && " + script,
                     BuiltProgram("perfrig_misbehaving")});
  };
  if (on_small_disk("true").exit_code != 0) GTEST_SKIP() << "needs a mount namespace";
  ASSERT_EQ(Run({"good"}), 0);
  const Printed printed = on_small_disk(R"(
      cd disk; echo earlier >run.json; echo earlier >baseline.yaml; cat /dev/zero >ballast
      "$0" run good --json run.json >/dev/null; echo $?
      "$0" baseline ../results.json -o baseline.yaml; echo $?
      TMPDIR=. "$0" run good >/dev/null; echo $?
      cat run.json baseline.yaml; ls -A)");
  EXPECT_EQ(printed.out, "2\n2\n3\nearlier\nearlier\nballast\nbaseline.yaml\nrun.json\n");
  EXPECT_THAT(printed.err, HasSubstr("run.json: cannot write: No space left"));
}

TEST_F(Running, AReadOnlyFolderCostsOnlyTheKeptFiles) {
  const auto run = [&](std::vector<std::string> words) {
    std::vector<std::string> argv = Argv("run", std::move(words));
    if (geteuid() == 0) argv.insert(argv.begin(), {"setpriv", "--bounding-set=-dac_override"});
    return box_.Run(argv);
  };
  box_.Write("results.json", "earlier");
  chmod(box_.Path("").c_str(), 0500);
  const Printed refused = run({"good", "--json", "results.json"});
  const Printed failed = run({"bad.fails"});
  chmod(box_.Path("").c_str(), 0700);
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.err, HasSubstr("results.json: cannot write: Permission denied"));
  EXPECT_EQ(box_.Read("results.json"), "earlier");
  EXPECT_EQ(failed.exit_code, 1);
  EXPECT_THAT(failed.out, HasSubstr("cannot keep the case's files in perfrig-out/bad.fails/core"));
}

TEST_F(Running, ListGivesIdsTagsAndNeeds) {
  EXPECT_THAT(box_.Run(Argv("list", {"good.tagged", "needy.absent"})).out,
              ContainsRegex("^good.tagged/core +For testing the runner  .tags: quick.\n"
                            "needy.absent/core .*needs: test.absent.\n$"));
}

}  // namespace
}  // namespace perfrig
