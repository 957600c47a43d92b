// YAML cases and `synth`, as a user runs them.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {
namespace {

using testing::HasSubstr;

constexpr const char* kExample = R"(suite: maps
machine: three_processes
cases:
  - name: later_mmap_splits_earlier
    records:
      - mmap: {pid: 100, start: 0x480000, size: 0x1000, file: libc}
      - sample: {pid: 100, ip: 0x4802bc}
    expect:
      samples:
        - {comm: perf, dso: libc, sym: malloc}
)";

std::string ExampleWith(const std::string& from, const std::string& to) {
  return absl::StrReplaceAll(kExample, {{from, to}});
}

class Fixtures : public testing::Test {
 protected:
  Printed RunExample(const std::string& text, std::vector<std::string> options = {"--on", "core"}) {
    options.insert(options.begin(), {"run", "maps.later_mmap_splits_earlier", "--fixtures",
                                     sandbox_.Write("my.yaml", text)});
    return sandbox_.Perfrig(options);
  }

  // A perf that is `body` for every command but --version. $CORE reads as perf does.
  std::string FakePerf(const std::string& body) {
    sandbox_.Write("perf",
                   fmt::format("#!/bin/sh\nCORE='{}'\n"
                               "[ \"$1\" = --version ] && exec echo perf version 6.12\n{}\n",
                               BuiltProgram(), body));
    chmod(sandbox_.Path("perf").c_str(), 0700);
    return "./perf";
  }

  Sandbox sandbox_;
};

TEST_F(Fixtures, TheExamplePassesHoweverItWasSaved) {
  for (const std::string& text : {std::string(kExample), "\xef\xbb\xbf" + ExampleWith("\n", "\r\n"),
                                  ExampleWith("0x4802bc", "4719292"), ExampleWith(": ", ":\t"),
                                  ExampleWith("pid: 100", "pid: '100'")}) {
    const Printed run = RunExample(text);
    EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
  }
}

TEST_F(Fixtures, NamesAndPathsMayHaveSpacesAndAnyLetter) {
  const std::string folder = "meine Fälle";
  sandbox_.Write(folder + "/größe 1.yaml", R"(suite: mine
cases:
  - name: names
    objects: {büch er: {symbols: [{name: größe, at: 0x400, size: 16}]}}
    records:
      - comm: {pid: 7, name: zähl er}
      - mmap: {pid: 7, start: 0x480000, size: 0x1000, file: büch er}
      - sample: {pid: 7, ip: 0x480400}
    expect: {samples: [{comm: zähl er, dso: büch er, sym: größe}]}
)");
  const Printed run = sandbox_.Run(
      {"env", "TMPDIR=" + folder, BuiltProgram(), "run", "mine.names/core", "--fixtures", folder});
  EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
}

TEST_F(Fixtures, AWrongSymbolShowsBothAndHowToLook) {
  const Printed run = RunExample(ExampleWith("malloc", "realloc"));
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.out, HasSubstr("my.yaml:10\n"
                                 "  sample 1 (pid 100, ip 0x4802bc)\n"
                                 "    expected  comm perf   dso libc   sym realloc\n"
                                 "    actual    comm perf   dso libc   sym malloc\n"
                                 "  rerun "));
  EXPECT_THAT(run.out,
              HasSubstr("  inspect  perfrig script -F comm,dso,ip,pid,sym -G -i perfrig-out/"));
}

TEST_F(Fixtures, EachCheckOfARunOnTheMockCanFail) {
  const std::string text = R"(suite: maps
mock: {work: [{cycles: 700}], each_event: cpus=any disabled inherit enable_on_exec exclude_guest=*}
cases:
  - name: later_mmap_splits_earlier
    measure:
      run: stat -x,
      opens: {"cycles:u": exclude_kernel exclude_hv read.TOTAL_TIME_ENABLED read.TOTAL_TIME_RUNNING IDENTIFIER=*}
      output: 700,,cycles:u,<*>
)";
  const Printed right = RunExample(text);
  EXPECT_EQ(right.exit_code, 0) << right.out << right.err;
  const std::array<std::string, 3> changes[] = {
      {"exclude_hv ", "", "the attr of cycles:u\n    exclude_hv: expected 0, actual 1"},
      {"cycles: 700", "cycles: 701", "actual    701,,cycles:u,"},
      {"-x,", "-x, -e cs", "expected 1 events, from cycles:u on, but 2 were opened"},
      {"-x,", "-x,\n      fails: true", "ended with exit status 0"},
      {"stat -x,", "record -B -o other\n      recording: stderr", "stderr: "},
      {"{work", "{inject: open=EPERM, work", "ended with exit status"}};
  for (const auto& [from, to, message] : changes) {
    const Printed run = RunExample(absl::StrReplaceAll(text, {{from, to}}));
    EXPECT_EQ(run.exit_code, 1) << to << run.err;
    EXPECT_THAT(run.out, HasSubstr(message));
  }
}

TEST_F(Fixtures, OnlyAPerfThatPrintsExactlyTheRowsPasses) {
  const std::pair<std::string, int> perfs[] = {
      {R"($CORE "$@")", 0},         {"true", 1},
      {R"($CORE "$@"; false)", 1},  {R"($CORE "$@"; $CORE "$@")", 1},
      {R"($CORE "$@"; echo)", 0},   {R"(echo stray; $CORE "$@")", 1},
      {R"($CORE "$@"; kill $$)", 1}};
  for (const auto& [body, exit_code] : perfs) {
    EXPECT_EQ(RunExample(kExample, {"--on", "perf", "--perf", FakePerf(body)}).exit_code, exit_code)
        << body;
  }
}

TEST_F(Fixtures, PerfGetsNothingOfTheUsersEnvironment) {
  const std::string perf = FakePerf(
      R"([ "$HOME" = "$PWD" -a "$LC_ALL" = C -a -z "$PERF_CONFIG$DEBUGINFOD_URLS" ] && $CORE "$@")");
  const Printed run = sandbox_.Run({"env", "PERF_CONFIG=x", "DEBUGINFOD_URLS=x", BuiltProgram(),
                                    "run", "hists.every_location_resolves/perf", "--perf", perf});
  EXPECT_EQ(run.exit_code, 0) << run.out;
}

TEST_F(Fixtures, IncludesAreRelativeAndCountOnce) {
  sandbox_.Write("parts/both.yaml", "include: [machine.yaml, ../parts/machine.yaml]\n");
  sandbox_.Write("parts/machine.yaml", "machine: mine\nextends: three_processes\n");
  const Printed run = RunExample(ExampleWith("three_processes", "mine\ninclude: parts/both.yaml"));
  EXPECT_EQ(run.exit_code, 0) << run.err;
}

TEST_F(Fixtures, MistakesStopTheRun) {
  sandbox_.Write("other.yaml", "include: my.yaml\n");
  const std::string example = kExample;
  const std::pair<std::string, std::string> mistakes[] = {
      {"include: other.yaml\n" + example,
       "other.yaml:1:10: include cycle: my.yaml -> other.yaml -> my.yaml"},
      {"include: ohter.yaml\n" + example,
       "my.yaml:1:10: unknown file 'ohter.yaml'; did you mean 'other.yaml'?"},
      {example + "---\n" + example, "my.yaml:15:11: duplicate case"},
      {example + "    needs: perf.zsdt\n", "did you mean 'perf.zstd'?"},
      {ExampleWith("later_mmap", "später"), "my.yaml:4:11: case name 'später_splits_earlier' must"},
      {ExampleWith("sym:", "symb:"), "my.yaml:10:35: unknown key 'symb'; did you mean 'sym'?"}};
  for (const auto& [text, message] : mistakes) {
    const Printed run = RunExample(text);
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

TEST_F(Fixtures, SynthWritesAFileACaseOrAMachine) {
  const std::pair<std::string, std::string> fixtures[] = {
      {sandbox_.Write("my.yaml", kExample), "4802bc malloc"},
      {"containers.history_reads_the_same_as_directory/perf", "page_fault"},
      {"profile", "ext4_read"}};
  for (const auto& [fixture, row] : fixtures) {
    EXPECT_EQ(sandbox_.Perfrig({"synth", fixture, "-o", "out"}).exit_code, 0);
    EXPECT_EQ(sandbox_.Perfrig({"check", "out/perf.data"}).exit_code, 0);
    EXPECT_THAT(sandbox_
                    .Perfrig({"script", "-F", "ip,sym", "-i", "out/perf.data", "--symfs", "out",
                              "--kallsyms", "out/kallsyms"})
                    .out,
                HasSubstr(row));
  }
}

TEST_F(Fixtures, SynthReplacesNoFileOfTheUsers) {
  sandbox_.Write("perf", "mine");
  EXPECT_EQ(sandbox_.Perfrig({"synth", "three_processes", "-o", "."}).exit_code, 2);
  EXPECT_EQ(sandbox_.Read("perf"), "mine");
  EXPECT_THAT(sandbox_.Perfrig({"synth", "three_process", "-o", "out"}).err,
              HasSubstr("did you mean 'three_processes'?"));
}

}  // namespace
}  // namespace perfrig
