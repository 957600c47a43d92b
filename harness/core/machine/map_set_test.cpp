#include "harness/core/machine/map_set.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <deque>

#include "harness/core/symbols/dso.h"

namespace perfrig {
namespace {

class Objects {
 public:
  Map At(uint64_t start, uint64_t end, std::string name, uint64_t offset = 0) {
    return {Address{start}, Address{end}, FileOffset{offset},
            &dsos_.emplace_back(DsoIdentity{.name = std::move(name)})};
  }

 private:
  std::deque<Dso> dsos_;
};

TEST(MapSet, MergingFillsOnlyTheGaps) {
  Objects objects;
  MapSet maps;
  maps.Insert(objects.At(0x20, 0x30, "a"));
  maps.Insert(objects.At(0x50, 0x60, "b"));
  maps.MergeIn(objects.At(0x10, 0x58, "new", 0x100));
  EXPECT_EQ(maps.ToString(), "10-20 100 new\n20-30 0 a\n30-50 120 new\n50-60 0 b\n");
}

TEST(MapSet, InsertingSplitsAndMovesTheTailsOffset) {
  Objects objects;
  MapSet maps;
  maps.Insert(objects.At(0x10, 0x90, "old", 0x100));
  maps.Insert(objects.At(0x40, 0x50, "new"));
  EXPECT_EQ(maps.ToString(), "10-40 100 old\n40-50 0 new\n50-90 140 old\n");
}

TEST(MapSet, ASizeThatWrapsStopsAtTheEndOfTheAddressSpace) {
  MapSet maps;
  maps.Insert(MapOfSize(Address{UINT64_MAX - 15}, 4096, {}, nullptr));
  EXPECT_NE(maps.Find(Address{UINT64_MAX - 1}), nullptr);
  EXPECT_EQ(maps.Find(Address{0}), nullptr);
}

// The model knows no ranges: each address has an owner and an offset of its own.
RC_GTEST_PROP(MapSet, AgreesWithAModelOfEachAddress, ()) {
  constexpr uint64_t kSpace = 64;
  struct Byte {
    const Dso* dso = nullptr;
    FileOffset offset{};
  };
  enum Operation { kInsert, kMergeIn, kErase };
  std::array<Byte, kSpace> model;
  Objects objects;
  MapSet maps;
  const auto number = [](uint64_t limit) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<uint64_t>(0, limit));
  };

  for (uint64_t steps = number(24); steps > 0; --steps) {
    const uint64_t start = number(kSpace);
    const Map map = objects.At(start, start + number(kSpace - start + 1), "x", number(1000));
    const uint64_t operation = number(3);
    if (operation == kInsert) maps.Insert(map);
    if (operation == kMergeIn) maps.MergeIn(map);
    if (operation == kErase) maps.Erase(map.start, map.end);
    for (uint64_t at = start; at < Raw(map.end); ++at) {
      if (operation == kMergeIn && model[at].dso) continue;
      model[at] = operation == kErase ? Byte() : Byte{map.dso, map.offset + (at - start)};
    }

    size_t runs = 0;
    for (uint64_t at = 0; at < kSpace; ++at) {
      const Map* found = maps.Find(Address{at});
      RC_ASSERT((found ? found->dso : nullptr) == model[at].dso);
      if (found) RC_ASSERT(Raw(found->OffsetOf(Address{at})) == Raw(model[at].offset));
      runs += found && (at == 0 || model[at - 1].dso != model[at].dso) ? 1 : 0;
    }
    RC_ASSERT(maps.size() == runs);
  }
}

}  // namespace
}  // namespace perfrig
