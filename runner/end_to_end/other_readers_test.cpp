// Adapters, and generated scenarios on a reader that is wrong.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {
namespace {

using testing::HasSubstr;

class OtherReaders : public testing::Test {
 protected:
  // `perfrig script` as a stranger, printing `fields` where the adapter expects the tid.
  Printed RunAdapted(const std::string& fields, const std::string& more = "") {
    sandbox_.Write("mine.yaml",
                   fmt::format("adapter: mine\n"
                               "run: [['{}', script, -G, -F, '{}', -i, $DIR/perf.data]]\n"
                               "sample: {{match: '^ *([0-9]+)$', fields: tid}}\n{}",
                               BuiltProgram(), fields, more));
    return sandbox_.Perfrig(
        {"run", "threads", "--on", "tool", "--adapter", "mine", "--fixtures", "mine.yaml"});
  }

  Sandbox sandbox_;
};

TEST_F(OtherReaders, AnAdapterIsHeldToTheFieldsThatItGives) {
  EXPECT_EQ(RunAdapted("tid").exit_code, 0);
  EXPECT_THAT(RunAdapted("pid").out, HasSubstr("expected  tid 101\n    actual    tid 100\n"));
  EXPECT_THAT(RunAdapted("comm").out, HasSubstr("a line that its adapter does not know"));
  EXPECT_EQ(RunAdapted("comm", "ignore: .\n").exit_code, 1);
  EXPECT_EQ(RunAdapted("pid", "skip: {threads.name_*: it has no tids}\n").exit_code, 0);
}

TEST_F(OtherReaders, AMistakeInAnAdapterStopsTheRun) {
  EXPECT_THAT(RunAdapted("tid", "frame: nothing\n").err,
              HasSubstr("mine.yaml:4:8: expected one group"));
  EXPECT_THAT(sandbox_.Perfrig({"run", "--adapter", "sampy"}).err,
              HasSubstr("did you mean 'samply'?"));
}

TEST_F(OtherReaders, AGeneratedFailureIsShrunkToAFixtureThatFailsAlike) {
  sandbox_.Write("perf",
                 fmt::format("#!/bin/sh\n[ \"$1\" = --version ] && exec echo perf version 6.12\n"
                             "'{}' \"$@\" | sed s/lib2/lib3/\n",
                             BuiltProgram()));
  chmod(sandbox_.Path("perf").c_str(), 0700);
  EXPECT_EQ(sandbox_.Perfrig({"run", "generated.history/perf", "--perf", "./perf"}).exit_code, 1);

  const std::string saved = sandbox_.Write(
      "mailed.yaml", sandbox_.Read("perfrig-out/generated.history/perf/shrunk.yaml"));
  for (const auto& [id, exit_code] :
       {std::pair{"generated.seed_1/perf", 1}, {"generated.seed_1/core", 0}}) {
    EXPECT_EQ(sandbox_.Perfrig({"run", id, "--perf", "./perf", "--fixtures", saved}).exit_code,
              exit_code);
  }
}

}  // namespace
}  // namespace perfrig
