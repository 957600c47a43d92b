#include "harness/core/symbols/symbol_table.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "harness/core/symbols/demangle.h"
#include "harness/core/symbols/symbol_lists.h"

namespace perfrig {
namespace {

std::string NameAt(SymbolTable& table, uint64_t offset) {
  const Symbol* symbol = table.Find(FileOffset{offset});
  return symbol ? std::string(symbol->name) : "-";
}

SymbolTable TableOf(std::vector<Symbol> symbols) {
  SymbolTable table;
  table.Add(std::move(symbols));
  return table;
}

RC_GTEST_PROP(SymbolTable, FindsTheLastStartedSymbolThatCoversAnOffset, ()) {
  const auto small = rc::gen::resize(rc::kNominalSize, rc::gen::inRange<uint64_t>(1, 200));
  // A wide scale leaves most slices of the index empty, and crowds the others.
  const uint64_t scale = *rc::gen::element<uint64_t>(1, 4096, uint64_t{1} << 55);
  const auto sizes = *rc::gen::container<std::map<uint64_t, uint64_t>>(small, small);
  std::vector<Symbol> symbols;
  for (const auto& [start, size] : sizes) {
    symbols.push_back({FileOffset{start * scale}, FileOffset{(start + size) * scale}});
  }
  SymbolTable table = TableOf({symbols.rbegin(), symbols.rend()});

  FileOffset previous_offset{};
  SymbolRun previous = table.FindRun(previous_offset);
  for (uint64_t step = 1; step < 2 * 400; ++step) {
    const FileOffset offset{(step + 1) / 2 * scale - step % 2};
    uint64_t expected = 0;
    for (const Symbol& symbol : symbols) {
      if (symbol.start <= offset && offset < symbol.end) expected = Raw(symbol.start);
    }
    const SymbolRun run = table.FindRun(offset);
    RC_ASSERT((run.symbol ? Raw(run.symbol->start) : 0) == expected);
    RC_ASSERT(Raw(run.first) <= Raw(offset) && Raw(offset) <= Raw(run.last));
    if (previous.first <= offset && offset <= previous.last)
      RC_ASSERT(run.symbol == previous.symbol);
    if (run.first <= previous_offset) RC_ASSERT(run.symbol == previous.symbol);
    previous = run;
    previous_offset = offset;
  }
}

TEST(SymbolTable, SymbolsAtBothEndsOfTheAddressSpaceAreFound) {
  SymbolTable table = TableOf({{FileOffset{0}, FileOffset{8}, "low"},
                               {FileOffset{UINT64_MAX - 8}, FileOffset{UINT64_MAX}, "high"}});
  EXPECT_EQ(NameAt(table, 7), "low");
  EXPECT_EQ(NameAt(table, uint64_t{1} << 63), "-");
  EXPECT_EQ(NameAt(table, UINT64_MAX - 1), "high");
}

// The expected names are those of `c++filt -p -i`.
TEST(Demangle, DropsParametersAndHashes) {
  EXPECT_EQ(Demangle("_ZN6toplev4mainEiPPc"), "toplev::main");
  EXPECT_EQ(Demangle("_ZNSt6vectorIiSaIiEE9push_backERKi.cold"),
            "std::vector<int, std::allocator<int> >::push_back");
  EXPECT_EQ(Demangle("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
  EXPECT_EQ(Demangle("_RNvCs15kBYyAo9fc_7mycrate7example"), "mycrate::example");
  EXPECT_EQ(Demangle("main"), std::nullopt);
  EXPECT_EQ(Demangle("_Zbroken"), std::nullopt);
}

TEST(Kallsyms, AModulesSymbolStopsShortOfTheNextModule) {
  const Kallsyms list = ParseKallsyms(
      "1000 T _text\n"
      "9000 t first\t[a]\n"
      "9040 t other\t[b]\n"
      "90000 t last\t[a]\n");
  SymbolTable a = TableOf(list.modules.at("[a]"));
  EXPECT_EQ(list.kernel.size(), 1);
  EXPECT_EQ(NameAt(a, 0x903f), "first");
  EXPECT_EQ(NameAt(a, 0x9040), "-");
  EXPECT_EQ(NameAt(a, 0x90010), "last");
}

TEST(Kallsyms, SavedOnAnotherSystemItReadsTheSame) {
  const Kallsyms list = ParseKallsyms(
      "\xef\xbb\xbf"
      "1000 T one\r\n\r\n2000  t  two   [m]\r\n3000 T end");
  SymbolTable kernel = TableOf(list.kernel);
  EXPECT_EQ(NameAt(kernel, 0x1001), "one");
  EXPECT_EQ(NameAt(kernel, 0x3001), "end");
  EXPECT_EQ(list.modules.at("[m]").front().name, "two");
}

TEST(Kallsyms, HiddenAddressesGiveNoSymbols) {
  EXPECT_THAT(ParseKallsyms("0000000000000000 T _text\n0000000000000000 t idle\n").kernel,
              testing::IsEmpty());
}

TEST(JitMap, TheLatestCodeAtAnAddressCounts) {
  SymbolTable table =
      TableOf(ParseJitMap("1000 40 a much longer old name\n"
                          "not a line\n"
                          "0x2000 0x10 LazyCompile:*f script.js:1\n"
                          "1000 20 new\n"));
  EXPECT_EQ(NameAt(table, 0x1010), "new");
  EXPECT_EQ(NameAt(table, 0x1030), "-");
  EXPECT_EQ(NameAt(table, 0x200f), "LazyCompile:*f script.js:1");
}

}  // namespace
}  // namespace perfrig
