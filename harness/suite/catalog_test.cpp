#include "harness/suite/catalog.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "harness/suite/result_assertions.h"
#include "harness/suite/selection.h"

namespace perfrig {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Result<Catalog> CatalogOf(const std::vector<CaseDefinition>& cases) {
  Registry registry;
  registry.Add(CapabilityDefinition{.name = "pmu.cycles", .on = kKernel});
  registry.Add(SuiteDefinition{"s", "", {.on = kMock | kKernel, .tags = {"wide"}}});
  for (const CaseDefinition& definition : cases) registry.Add(definition);
  return Catalog::Build(std::move(registry), {}, {});
}

TEST(Catalog, ACaseHasAnIdForEachSubjectAndItsSuitesTraits) {
  const Catalog catalog =
      ASSERT_OK(CatalogOf({{"s", "b"}, {"s", "a", "", {.on = kKernel, .tags = {"own"}}}}));
  EXPECT_THAT(catalog.Ids(), ElementsAre("s.a/kernel", "s.b/kernel", "s.b/mock"));
  EXPECT_THAT(catalog.Find("s.a/kernel")->traits.tags, ElementsAre("wide", "own"));
}

TEST(Catalog, MistakesAreNamedWithTheirPlace) {
  EXPECT_EQ(ErrorOf(CatalogOf({{"s", "a", "", {}, {"f", 1}}, {"s", "a", "", {}, {"f", 2, 3}}})),
            "f:2:3: duplicate case 's.a', first defined at f:1");
  EXPECT_EQ(ErrorOf(CatalogOf({{"s", "a", "", {.needs = {"pmu.cylces"}}, {"f", 1}}})),
            "f:1: unknown capability 'pmu.cylces'; did you mean 'pmu.cycles'?");
  for (const char* name : {"", "a-b", "../a", "a b"}) {
    EXPECT_THAT(ErrorOf(CatalogOf({{"s", name}})),
                HasSubstr("ASCII letters, digits and underscores"));
  }
}

// The shard of each id, which must have exactly one.
std::map<std::string, uint64_t> ShardsOf(size_t count, uint64_t shards) {
  std::vector<CaseDefinition> definitions;
  for (size_t i = 0; i < count; ++i)
    definitions.push_back({"s", fmt::format("c{}", i), "", {kMock}});
  const Catalog catalog = CatalogOf(definitions).value();
  std::map<std::string, uint64_t> places;
  for (uint64_t index = 1; index <= shards; ++index) {
    const auto taken = TakeShard(Selection().Apply(catalog).value(), {index, shards});
    EXPECT_TRUE(taken.size() == count / shards || taken.size() == count / shards + 1);
    for (const Case* entry : taken) EXPECT_TRUE(places.emplace(entry->id, index).second);
  }
  return places;
}

RC_GTEST_PROP(Shards, AreAPartitionOfEvenSizes, (uint8_t count)) {
  RC_ASSERT(ShardsOf(count, *rc::gen::inRange(1, 20)).size() == count);
}

TEST(Shards, AddingACaseMovesFewOthers) {
  const auto before = ShardsOf(1000, 8);
  const auto after = ShardsOf(1001, 8);
  size_t moved = 0;
  for (const auto& [id, shard] : before) moved += after.at(id) != shard ? 1 : 0;
  EXPECT_LE(moved, 16) << "each shard passes on at most one case, in at most two rounds";
}

TEST(VersionRange, AShortVersionStandsForAllItsUpdates) {
  const auto members = [](std::string_view text) {
    std::string found;
    for (const Version version :
         {Version{6, 1, 0}, {6, 1, 99}, {6, 10, 0}, {6, 12, 5}, {7, 0, 0}}) {
      found += VersionRange::Parse(text).value().Contains(version) ? 'x' : '-';
    }
    return found;
  };
  EXPECT_EQ(members("6.1"), "xx---");
  EXPECT_EQ(members("6.1.*"), "xx---");
  EXPECT_EQ(members("6"), "xxxx-");
  EXPECT_EQ(members(">6.1"), "--xxx");
  EXPECT_EQ(members(">= 6.1.99 <= 6.12"), "-xxx-");
  EXPECT_EQ(members("<6.10, >=7"), "xx--x");
  for (const char* bad : {"", "new", "6.1-rc1", "=>6", ">7 <6", ">=6.1, <6.13"}) {
    EXPECT_FALSE(VersionRange::Parse(bad)) << bad;
  }
}

}  // namespace
}  // namespace perfrig
