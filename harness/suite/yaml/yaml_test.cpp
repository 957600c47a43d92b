#include <gmock/gmock.h>

#include "harness/suite/result_assertions.h"
#include "harness/suite/yaml/fixture_files.h"
#include "harness/suite/yaml/yaml_map.h"

namespace perfrig {
namespace {

using testing::HasSubstr;

// The fields as "name start count", or the error.
std::string Read(std::string_view text) {
  std::string name;
  Address start{};
  int8_t count = 0;
  std::optional<YamlNode> other;
  const auto read = [&]() -> Result<void> {
    return ReadMap(PERFRIG_TRY(YamlNode::Parse(text, "f")),
                   {Required("name", name), Optional("start", start), Optional("count", count),
                    Optional("other", other)});
  };
  const Result<void> outcome = read();
  return outcome ? fmt::format("{} {} {}", name, start, count) : outcome.error().message;
}

TEST(Yaml, AFileAsPeopleSaveItReadsTheSame) {
  for (const char* text : {"name: né\nstart: 4096\ncount: -2\n",
                           "\xef\xbb\xbfname: né\r\nstart: 0x1000\r\n\r\ncount: -2",
                           "---\n# note\nname:\t'né'  \nstart: \"0X1000\"\ncount: '-2'\n...\n",
                           "{name: né, start: +4_096, count: -0x2}\n---\n",
                           "other: &a {name: né, start: 1}\nstart: 4096\n<<: [*a, {count: -2}]"}) {
    EXPECT_EQ(Read(text), "né 4096 -2") << text;
  }
  const std::u16string_view wide = u"\ufeffname: né\r\nstart: 4096\r\ncount: -2\r\n";
  EXPECT_EQ(Read({reinterpret_cast<const char*>(wide.data()), 2 * wide.size()}), "né 4096 -2");
}

TEST(Yaml, AMistakeIsNamedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"name: a\nstrat: 1", "f:2:1: unknown key 'strat'; did you mean 'start'?"},
      {"\xef\xbb\xbfstrat: 1\r\n", "f:1:1: unknown key 'strat'"},
      {"start: 1", "f:1:1: missing key 'name'"},
      {"name: a\nname: b", "f:2:1: duplicate key 'name'"},
      {"name: [a]", "f:1:7: expected text, found a list"},
      {"name:\n\n\nstart: 1", "f:1:1: expected text, found nothing"},
      {"name: a\nstart: 1.5", "f:2:8: expected a whole number"},
      {"name: a\nstart: -1", "f:2:8: expected a number from 0 to"},
      {"name: a\ncount: 128", "f:2:8: expected a number from -128 to 127, found '128'"},
      {"name: a\nstart: 0400", "f:2:8: '0400' is ambiguous"},
      {"name: a\nother:\n\t- b", "f:3:1: a tab indents this line"},
      {"name: a\nother: [b", "f:"},
      {"name: a\nother: \"oops\nstart: 1\n", "f:2:1: a quotation that starts on this line"},
      {"name: a\nother: {kernel: >=6.1}", "f:2:1: text that starts with '>' or '*' needs quotes"},
      {"name: a\rstart: 1\rcount: 1", "f:1:1: lines end in CR alone"},
      {"other: |\n  a\n  \tb\nname: a\nname: b", "f:5:1: duplicate key 'name'"},
      {"name: &a [*a]", "f:1:11: an alias contains itself"},
      {"name: a\n<<: 1", "f:2:5: '<<' takes a map"},
      {"name: a\n---\nname: b", "f:3:1: a second document"},
      {", a", "f: a stray ','"},
      {"# nothing", "f:1:1: the file is empty"}};
  for (const auto& [text, message] : mistakes)
    EXPECT_THAT(Read(text), testing::StartsWith(message));
}

TEST(Yaml, NestingAndAliasesAreBounded) {
  EXPECT_THAT(Read("name: " + std::string(100'000, '[')),
              HasSubstr("nested deeper than the limit"));
  std::string wide = "a0: &a0 x\n";
  std::string deep = wide;
  for (int i = 1; i < 100; ++i) {
    wide += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
    deep += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  EXPECT_THAT(Read(wide), HasSubstr("expands to more than the limit"));
  EXPECT_THAT(Read(deep), HasSubstr("nested deeper than the limit"));
}

TEST(FixtureFiles, ADocumentOfNoKnownKindIsAnError) {
  EXPECT_EQ(ErrorOf(FixtureFiles::Of({{"f", "knwon: []"}})),
            "f:1:1: unknown kind of fixture 'knwon'; did you mean 'known'?");
  EXPECT_EQ(ErrorOf(FixtureFiles::Of({{"f", ""}})), "f:1:1: the file declares nothing");
}

}  // namespace
}  // namespace perfrig
