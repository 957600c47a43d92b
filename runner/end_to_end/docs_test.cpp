// The manual's examples run as written.
//
// A page's "sh" blocks run in order, in one empty folder. A comment on the line above a block
// changes that: "file: NAME" saves the block under that name, "fragment" only parses it as YAML,
// and "not run: REASON" only checks that perfrig has the commands and options that it shows.

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "harness/suite/result_assertions.h"
#include "harness/suite/yaml/yaml_node.h"
#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {
namespace {

namespace fs = std::filesystem;

// For a page that builds against perfrig, with the flags that this build's libraries need.
constexpr std::string_view kInstall = R"(cmake --install "$0/.." --prefix "$PWD/installed"
export CMAKE_PREFIX_PATH=$PWD/installed CXXFLAGS=$(sed -n 's/^CMAKE_CXX_FLAGS:STRING=//p' "$0/../CMakeCache.txt")
)";

struct Block {
  std::string language;
  std::string comment;
  std::string text;
};

std::vector<Block> BlocksOf(const std::string& page) {
  std::vector<Block> blocks;
  std::string above;
  bool inside = false;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(page, '\n'))) {
    if (line.starts_with("```")) {
      const bool commented = above.starts_with("<!-- ");
      inside = !inside;
      if (inside)
        blocks.push_back({line.substr(3), commented ? above.substr(5, above.size() - 9) : ""});
    } else if (inside) {
      blocks.back().text += line + '\n';
    }
    if (!line.empty()) above = line;
  }
  return blocks;
}

void ExpectKnownOptions(const Sandbox& box, const std::string& script) {
  std::string help;
  for (const auto line : absl::StrSplit(script, '\n')) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (word == "--" || word == "|" || word == "&&" || word == "#") help.clear();
      if (word.starts_with("--") && !help.empty()) {
        EXPECT_THAT(help, testing::HasSubstr(word.substr(0, word.find('='))));
      }
      if ((word != "perfrig" && word != "ci/perfrig") || i + 1 == words.size()) continue;
      const Printed printed = box.Perfrig({words[i + 1], "--help"});
      EXPECT_EQ(printed.exit_code, 0) << line;
      help = printed.out;
    }
    if (words.empty() || words.back() != "\\") help.clear();
  }
}

std::vector<std::string> Pages() {
  std::vector<std::string> pages = {"README.md"};
  for (const auto& entry : fs::directory_iterator(SourceRoot() + "/docs")) {
    if (entry.path().extension() == ".md") pages.push_back("docs" / entry.path().filename());
  }
  return pages;
}

using Docs = testing::TestWithParam<std::string>;

TEST_P(Docs, RunAsWritten) {
  const auto perf = FindProgram("perf");
  if (!perf) GTEST_SKIP() << "needs perf";
  const Sandbox box;
  fs::create_symlink(*perf, box.Path("perf"));
  const std::string page = ASSERT_OK(ReadFile(SourceRoot() + '/' + GetParam()));
  // As in perf, a pipe on standard input would be taken for the recording.
  std::string script = "PATH=$0:$PATH; exec </dev/null\n";
  if (page.find("find_package(perfrig") != page.npos) script += kInstall;
  for (const Block& block : BlocksOf(page)) {
    if (block.comment.starts_with("file: ")) {
      const std::string name = block.comment.substr(6);
      script +=
          fmt::format("mkdir -p \"$(dirname {0})\"; cat >{0} <<'END OF FILE'\n{1}END OF FILE\n",
                      name, block.text);
    } else if (block.comment == "fragment") {
      EXPECT_OK(YamlNode::ParseAll(block.text, GetParam()));
    } else if (block.comment.starts_with("not run: ")) {
      ExpectKnownOptions(box, block.text);
    } else if (block.language == "sh") {
      script += block.text;
    } else {
      EXPECT_THAT(block.language, testing::AnyOf("text", "cpp", "json", "cmake")) << block.text;
    }
  }
  const Printed printed = box.Run({"bash", "-exc", script, fs::path(BuiltProgram()).parent_path()});
  EXPECT_EQ(printed.exit_code, 0) << printed.out << printed.err;
  // What follows a command that is meant to fail.
  EXPECT_THAT(printed.err, testing::Not(testing::HasSubstr("+ echo 'exit 127'")));
}

TEST_P(Docs, LinkToFilesThatExist) {
  const fs::path path = SourceRoot() + '/' + GetParam();
  const std::string page = ASSERT_OK(ReadFile(path));
  for (size_t at = 0; (at = page.find("](", at)) != page.npos; at += 2) {
    const std::string link = page.substr(at + 2, page.find_first_of(")#", at) - at - 2);
    EXPECT_TRUE(link.starts_with("http") || fs::exists(path.parent_path() / link)) << link;
  }
}

INSTANTIATE_TEST_SUITE_P(Pages, Docs, testing::ValuesIn(Pages()));

}  // namespace
}  // namespace perfrig
