#include <gmock/gmock.h>

#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(Usage, VersionIsPrinted) {
  const Printed printed = Sandbox().Perfrig({"--version"});
  EXPECT_EQ(printed.exit_code, 0);
  EXPECT_THAT(printed.out, StartsWith("perfrig 0."));
}

TEST(Usage, UnknownCommandIsRefusedByName) {
  const Printed printed = Sandbox().Perfrig({"rnu"});
  EXPECT_EQ(printed.exit_code, 2);
  EXPECT_THAT(printed.err, HasSubstr("unknown command 'rnu'"));
}

// The loader holds only the user's own entries to the catalog, so give it ours as the user's.
TEST(Usage, ShippedKnownDefectsNameCasesThatExist) {
  const Printed printed =
      Sandbox().Perfrig({"list", "--fixtures", SourceRoot() + "/fixtures/known"});
  EXPECT_EQ(printed.exit_code, 0) << printed.err;
}

TEST(Usage, EveryCommandsHelpHasExamples) {
  const Sandbox box;
  const Printed printed = box.Run({"bash", "-c", R"(
      for command in $("$0" --help | awk '/^  / {print $1}'); do
        "$0" "$command" --help | grep -A9 ^Examples: | grep -q "perfrig $command" || exit; echo "$command"
      done)",
                                   BuiltProgram()});
  EXPECT_EQ(printed.exit_code, 0) << "after " << printed.out;
  EXPECT_THAT(printed.out, StartsWith("run\nlist\n"));
}

TEST(Usage, TheManualPageIsSoundRoff) {
  if (!FindProgram("groff")) GTEST_SKIP() << "needs groff";
  const Sandbox box;
  const Printed page =
      box.Run({"groff", "-man", "-Tascii", "-P-cbou", "-ww"}, box.Perfrig({"manual"}).out);
  EXPECT_EQ(page.err, "");
  EXPECT_THAT(page.out, HasSubstr("--baseline FILE"));
}

TEST(Usage, BashCompletesCommandsOptionsAndCases) {
  const auto complete = [](std::vector<std::string> words) {
    words.insert(words.begin(), {"bash", "-c", R"(source <("$0" manual --completion)
        COMP_WORDS=("$0" "$@") COMP_CWORD=$#; _perfrig "$0"; echo -n "${COMPREPLY[*]}")",
                                 BuiltProgram()});
    return Sandbox().Run(words).out;
  };
  EXPECT_EQ(complete({"ba"}), "baseline");
  EXPECT_EQ(complete({"run", "--ret"}), "--retries");
  EXPECT_EQ(complete({"run", "--on", "k"}), "kernel");
  EXPECT_EQ(complete({"run", "sample_pa"}), "sample_parsing");
  EXPECT_EQ(complete({"run", "--json", "sample_pa"}), "");
}

}  // namespace
}  // namespace perfrig
