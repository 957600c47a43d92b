#include "harness/subjects/tool/expectation.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "harness/subjects/tool/script_rows.h"
#include "harness/subjects/tool/text_lines.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

ExpectedText Lines(const std::vector<std::string>& lines) {
  ExpectedText expected = {.command = {"report"}};
  for (int number = 1; const std::string& line : lines) {
    expected.lines.push_back({line, {"a.yaml", number++}});
  }
  return expected;
}

// "LINE: MESSAGE" for each.
template <typename Expected, typename Actual>
std::vector<std::string> Differences(const Expected& expected, const Actual& actual) {
  std::vector<std::string> texts;
  for (const auto& [location, message] : Compare(expected, actual, {"a.yaml", 99})) {
    texts.push_back(fmt::format("{}: {}", location.line, message));
  }
  return texts;
}

TEST(Compare, ShowsAWrongSampleInColumns) {
  const ExpectedSamples expected = {{{{{"sym", "run_command"}, {"dso", "perf"}}, {"a.yaml", 14}}}};
  const std::vector<SampleRow> actual = {
      {{"pid", "100"}, {"ip", "0x400320"}, {"sym", "main"}, {"dso", "/bin/perf"}}};
  EXPECT_THAT(Differences(expected, actual), ElementsAre("14: sample 1 (pid 100, ip 0x400320)\n"
                                                         "  expected  sym run_command   dso perf\n"
                                                         "  actual    sym main          dso perf"));
}

TEST(Compare, APathMustBeWholeOrJustTheName) {
  const std::vector<SampleRow> actual = {{{"dso", "/usr/lib/libc"}}};
  for (const auto& [path, wrong] :
       {std::pair{"libc", 0U}, {"/usr/lib/libc", 0U}, {"/lib/libc", 1U}, {"c", 1U}}) {
    EXPECT_EQ(Differences(ExpectedSamples{{{{{"dso", path}}}}}, actual).size(), wrong) << path;
  }
}

TEST(Compare, OneLostOrExtraLineIsOneMismatch) {
  EXPECT_THAT(Differences(Lines({"a", "b", "c"}), "# note\n a \n\nc\n"),
              ElementsAre("2: line 2 of report\n  expected  b\n  actual    (nothing)"));
  EXPECT_THAT(Differences(Lines({"a", "c"}), "a\nb\nc\n"),
              ElementsAre("99: line 2 of report\n  expected  (nothing)\n  actual    b"));
}

TEST(Compare, HonoursItsOptions) {
  ExpectedText expected = Lines({"# a  1", "b"});
  expected.only = ASSERT_OK(Pattern::Compile("[ab]"));
  EXPECT_EQ(Differences(expected, "# a 1\nc\nb\n").size(), 0U);
  EXPECT_EQ(Differences(expected, "b\n# a 1\n").size(), 2U);
  EXPECT_EQ(Differences(expected, "# a 1\nb\n# (Tip: about b)\n").size(), 0U);
  expected.any_order = true;
  EXPECT_EQ(Differences(expected, "b\n# a 1\n").size(), 0U);
  EXPECT_EQ(Differences(expected, "b\nb\n# a 1\n").size(), 1U);
  expected.exact = true;
  EXPECT_EQ(Differences(expected, "b\n# a 1\n").size(), 1U);
}

TEST(Compare, InAnyOrderAWildcardLeavesTheLineThatAnotherNeeds) {
  ExpectedText expected = Lines({"a<*>", "ab<*>", "abc"});
  expected.any_order = true;
  std::vector<std::string> lines = {"a\n", "ab\n", "abc\n"};
  do {
    const std::string output = lines[0] + lines[1] + lines[2];
    EXPECT_EQ(Differences(expected, output).size(), 0U) << output;
  } while (std::next_permutation(lines.begin(), lines.end()));
  EXPECT_EQ(Differences(expected, "abc\na\nax\n").size(), 1U);
}

RC_GTEST_PROP(Compare, FindsNothingOnlyInEqualLines, ()) {
  const auto some_lines = rc::gen::resize(
      5, rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>("a", "b")));
  std::vector<std::string> expected = *some_lines, actual = *some_lines;
  std::string output;
  for (const std::string& line : actual) output += line + '\n';
  ExpectedText text = Lines(expected);
  RC_ASSERT(Differences(text, output).empty() == (expected == actual));
  text.any_order = true;
  RC_ASSERT(Differences(text, output).empty() == std::ranges::is_permutation(expected, actual));
}

TEST(LineMatches, WildcardsStandForAnyText) {
  EXPECT_TRUE(LineMatches("a<*>c<*>", "abcc"));
  EXPECT_TRUE(LineMatches("a<*>", "a"));
  EXPECT_FALSE(LineMatches("a<*>a", "a"));
  EXPECT_FALSE(LineMatches("b<*>", "ab"));
  EXPECT_FALSE(LineMatches("<*>b<*>a", "ab"));
}

TEST(ScriptRows, NamesMayHoldBlanksAndHexWords) {
  const ScriptRows script({"comm", "tid", "cpu", "time", "event", "symoff", "dso"},
                          SampleField::kIp);
  const auto rows = ASSERT_OK(script.Parse(
      "     a 1/2 [3]     100/101     [002]     1.000000005: cycles:u:            4002bc "
      "f<add, dead> (int)+0x1f (/my lib (deleted))\n"));
  EXPECT_THAT(rows, ElementsAre(SampleRow{{"comm", "a 1/2 [3]"},
                                          {"pid", "100"},
                                          {"tid", "101"},
                                          {"cpu", "2"},
                                          {"time", "1000000005"},
                                          {"event", "cycles:u"},
                                          {"ip", "0x4002bc"},
                                          {"sym", "f<add, dead> (int)"},
                                          {"symoff", "0x1f"},
                                          {"dso", "/my lib (deleted)"}}));
}

TEST(ScriptRows, AStrayLineIsAnError) {
  const ScriptRows script({"sym"}, SampleField::kIp);
  EXPECT_THAT(ErrorOf(script.Parse("           4002bc main\nWarning\n")), HasSubstr("Warning"));
}

}  // namespace
}  // namespace perfrig
