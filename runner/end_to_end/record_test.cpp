#include <gmock/gmock.h>
#include <sys/stat.h>

#include "runner/end_to_end/observing.h"

namespace perfrig {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

size_t Occurrences(std::string_view text, std::string_view word) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

class Recorder : public ObservingTest {
 protected:
  // Samples each of the toucher's page faults into a.data.
  Printed RecordFaults(std::vector<std::string> options, const std::string& pages) {
    options.insert(options.begin(), {"record", "-o", "a.data", "-e", "page-faults:u", "-c", "1"});
    options.insert(options.end(), {"--", Toucher(), pages});
    return sandbox.Perfrig(options);
  }

  // Checks a.data, and returns what `script` prints of it: as perf does too, where there is one.
  std::vector<std::string> Scripts(const std::string& fields) {
    const Printed checked = sandbox.Perfrig({"check", "a.data"});
    EXPECT_EQ(checked.exit_code, 0) << checked.out << checked.err;
    std::vector<std::string> readers = {BuiltProgram()};
    if (sandbox.Run({"perf", "version"}).exit_code == 0) readers.emplace_back("perf");
    std::vector<std::string> texts;
    for (const std::string& reader : readers) {
      const Printed printed = sandbox.Run(
          {"env", "HOME=" + sandbox.Path(""), reader, "script", "-i", "a.data", "-F", fields});
      EXPECT_EQ(printed.exit_code, 0) << reader << ": " << printed.err;
      texts.push_back(printed.out);
    }
    return texts;
  }

  void ExpectTouches(const testing::Matcher<size_t>& count) {
    for (const std::string& text : Scripts("comm,ip,sym")) {
      EXPECT_THAT(Occurrences(text, "TouchPages"), count);
      EXPECT_THAT(text, HasSubstr("page_toucher"));
    }
  }
};

TEST_F(Recorder, EverySampleResolvesToItsFunction) {
  const Printed printed = RecordFaults({}, "500");
  EXPECT_EQ(printed.out, "done\n");
  EXPECT_THAT(printed.err, ContainsRegex("Captured and wrote [0-9.]+ MB a.data \\([0-9]+ samples"));
  ExpectTouches(500);
}

TEST_F(Recorder, CompressesAndAddsFields) {
  EXPECT_EQ(RecordFaults({"-z", "-d", "-W", "--sample-cpu", "-k", "monotonic"}, "500").exit_code,
            0);
  ExpectTouches(500);
}

TEST_F(Recorder, CallGraphsReachMain) {
  for (const char* method : {"fp", "dwarf,512"}) {
    EXPECT_EQ(RecordFaults({"--call-graph", method}, "50").exit_code, 0);
    // A perf may have been built without an unwinder, so this asks only our own reader.
    EXPECT_GE(Occurrences(Scripts("ip,sym")[0], " main\n"), 50) << method;
  }
}

TEST_F(Recorder, OverwritingKeepsTheNewestSamples) {
  EXPECT_EQ(RecordFaults({"--overwrite", "-m", "8"}, "20000").exit_code, 0);
  ExpectTouches(testing::AllOf(testing::Gt(0), testing::Lt(20000)));
}

TEST_F(Recorder, DescribesTheMapsOfARunningProcess) {
  const Printed printed = ScriptWithWaitingToucher(
      R"("$perfrig" record -o a.data -e faults:u -c 1 -p $pid sh -c "$touch")");
  EXPECT_EQ(printed.exit_code, 0) << printed.err;
  ExpectTouches(3000);
}

TEST_F(Recorder, StopsWhenTheAttachedProcessEnds) {
  const Printed printed = ScriptWithWaitingToucher(R"("$perfrig" record -p $pid -o a.data &
      until [ -s a.data ]; do sleep 0.01; done; sh -c "$touch"; wait $!)");
  EXPECT_EQ(printed.exit_code, 0) << printed.err;
  Scripts("ip");
}

TEST_F(Recorder, WritesToAPipeWithoutTheProgramsOutput) {
  const Printed printed =
      Script(R"("$perfrig" record -e faults:u -c 1 "$toucher" 500 | cat >a.data)");
  EXPECT_THAT(printed.err, HasSubstr("done\n"));
  ExpectTouches(500);
}

TEST_F(Recorder, KeepsAnEarlierFileAndMakesItsOwnPrivate) {
  sandbox.Write("a.data", "earlier");
  EXPECT_EQ(RecordFaults({}, "1").exit_code, 0);
  EXPECT_EQ(sandbox.Read("a.data.old"), "earlier");
  struct stat status {};
  ASSERT_EQ(stat(sandbox.Path("a.data").c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0600);
}

TEST_F(Recorder, AMistakeLeavesBothEarlierFilesAlone) {
  sandbox.Write("a.data", "earlier");
  sandbox.Write("a.data.old", "earliest");
  const std::pair<const char*, const char*> kMistakes[] = {
      {"-e nonsense true", "unknown event"},
      {"-e software/config=999/ true", "cannot open"},
      {"./no-such-program", "cannot run"},
      {"-c 1 -F 1 true", "cannot go together"},
      {"--call-graph dwarv true", "did you mean 'dwarf'"},
      {"-e duration_time true", "not sampled"},
  };
  for (const auto& [arguments, message] : kMistakes) {
    const Printed printed = Script(R"("$perfrig" record -o a.data )" + std::string(arguments));
    EXPECT_EQ(printed.exit_code, 2) << arguments;
    EXPECT_THAT(printed.err, HasSubstr(message));
    EXPECT_EQ(sandbox.Read("a.data") + sandbox.Read("a.data.old"), "earlierearliest");
  }
}

TEST_F(Recorder, CtrlCLeavesAWholeFileAndEndsTheProgram) {
  const Printed printed = Script(R"("$perfrig" record -o a.data -e faults:u -c 1 -- sh -c \
      '"$toucher" 500; kill -INT $PPID; exec sleep 1000')");
  EXPECT_EQ(printed.exit_code, 128 + 2) << printed.err;
  ExpectTouches(500);
}

// A limit on the size of files fails a write as a full disk does, and needs no privilege.
TEST_F(Recorder, AFullDiskLeavesAWholeFile) {
  for (const std::string options : {"", "-z -m 8"}) {
    const Printed printed =
        Script(R"(ulimit -f 200; "$perfrig" record -o a.data -e faults:u -c 1 -d )" + options +
               R"( -- sh -c 'while "$toucher" 5000; do :; done')");
    EXPECT_EQ(printed.exit_code, 2);
    EXPECT_THAT(printed.err, HasSubstr("File too large\n  the file holds what was recorded"));
    ExpectTouches(testing::Gt(1000));
  }
}

}  // namespace
}  // namespace perfrig
