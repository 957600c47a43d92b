// `perfrig check`, and the recordings suite. PERFRIG_RECORDINGS may name a folder of real
// recordings.
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "harness/core/perfdata/example_bytes.h"
#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {
namespace {

using testing::HasSubstr;

const example::Builder kB;
const std::string kRecords = kB.Mmap(0x1000, 0x1000) + kB.Sample(1) + kB.Sample(2);
const std::string kSound = kB.File({{}}, kRecords);
const std::string kCut = kSound.substr(0, kSound.size() - 1);

TEST(CheckCommand, ASoundRecordingPassesFromAFileOrAPipe) {
  const Sandbox box;
  for (const Printed& printed :
       {box.Perfrig({"check", box.Write("a", kSound), "--json", "-"}),
        box.Perfrig({"check", "-", "--json", "-"}, kSound),
        box.Perfrig({"check", "-", "--json", "-"}, kB.Pipe({{}}, kRecords))}) {
    EXPECT_EQ(printed.exit_code, 0);
    EXPECT_THAT(printed.out,
                testing::AllOf(HasSubstr(R"("samples": 2,)"), HasSubstr(R"("findings": [])")));
  }
}

TEST(CheckCommand, AFindingHasItsCodeSeverityAndOffset) {
  const Sandbox box;
  const Printed printed = box.Perfrig({"check", box.Write("cut", kCut), "--json", "out.json"});
  EXPECT_EQ(printed.exit_code, 1);
  EXPECT_THAT(printed.out, testing::StartsWith("cut:0x168: error: truncated"));
  for (const char* member : {R"("samples": 1,)", R"("code": "truncated")", R"("severity": "error")",
                             R"("offset": 360)"}) {
    EXPECT_THAT(box.Read("out.json"), HasSubstr(member));
  }
  EXPECT_THAT(box.Perfrig({"check", box.Write("header", kSound.substr(0, 50))}).out,
              HasSubstr("[bad-header]"));
}

TEST(CheckCommand, WhatIsNoRecordingIsUnusable) {
  const Sandbox box;
  for (const std::string& path :
       {box.Write("empty", ""), box.Write("text", "not a recording at all"), std::string("missing"),
        std::string(".")}) {
    EXPECT_EQ(box.Perfrig({"check", path}).exit_code, 2) << path;
  }
  EXPECT_EQ(box.Perfrig({"check", box.Write("a", kSound), "--json", "./a"}).exit_code, 2);
  EXPECT_EQ(box.Read("a"), kSound);
}

TEST(RecordingsSuite, FailsTheDamagedFileOfAFolderAndSkipsWithoutOne) {
  const Sandbox box;
  box.Write("in/a-b", kSound);
  box.Write("in/a.b", kSound);
  box.Write("in/deep/cut", kCut);
  box.Write("in/README", "text");
  const Printed printed = box.Perfrig({"run", "recordings", "--on", "core", "--recordings", "in"});
  EXPECT_EQ(printed.exit_code, 1);
  EXPECT_THAT(printed.out, testing::AllOf(HasSubstr("FAIL recordings.deep_cut_is_sound/core"),
                                          HasSubstr("2 passed, 1 failed")));
  EXPECT_THAT(box.Perfrig({"run", "recordings", "--on", "core"}).out,
              HasSubstr("no folder of recordings is named"));
}

TEST(RecordingsSuite, FailsAPerfThatReadsASampleDifferently) {
  if (!FindProgram("perf")) GTEST_SKIP() << "needs perf";
  const Sandbox box;
  box.Write("in/a", kSound);
  box.Write("perf", "#!/bin/sh\nperf \"$@\" | sed 's/0.000000002/0.000000003/'\n");
  std::filesystem::permissions(box.Path("perf"), std::filesystem::perms::owner_all);
  EXPECT_EQ(box.Perfrig({"run", "recordings", "--on", "perf", "--recordings", "in"}).exit_code, 0);
  EXPECT_THAT(
      box.Perfrig({"run", "recordings", "--on", "perf", "--recordings", "in", "--perf", "./perf"})
          .out,
      HasSubstr("the time of sample 2"));
}

TEST(RealRecordings, PassTheSuiteAndHaveTheSamplesThatTheirIndexLists) {
  const char* named = getenv("PERFRIG_RECORDINGS");
  if (named == nullptr) GTEST_SKIP() << "PERFRIG_RECORDINGS names no folder of recordings";
  const std::filesystem::path folder = std::filesystem::path(SourceRoot()) / named;
  const Sandbox box;
  const Printed run = box.Perfrig({"run", "recordings", "--recordings", folder});
  EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
  // An index is optional. After its heading, each line starts with a path and a count.
  const std::string index = ReadFile(folder / "index.tsv").value_or("");
  const std::vector<std::string> lines = absl::StrSplit(index, '\n', absl::SkipEmpty());
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string> columns = absl::StrSplit(lines[i], '\t');
    EXPECT_THAT(box.Perfrig({"check", folder / columns.at(0)}).out,
                HasSubstr(fmt::format(" records, {} samples,", columns.at(1))));
  }
}

}  // namespace
}  // namespace perfrig
