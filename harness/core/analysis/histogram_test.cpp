#include "harness/core/analysis/histogram.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "harness/core/analysis/text_sink.h"
#include "harness/core/analysis/worker.h"

namespace perfrig {
namespace {

constexpr Attr kAttr = {.sample_type = SampleField::kCallchain};
constexpr uint64_t kFunctionSize = 0x100;

// Processes 1 to 3 have one library at 0x1000, with functions a, b, c and d and then no symbols.
class Library {
 public:
  Library() {
    for (const int pid : {1, 2, 3}) {
      machine.Apply({CpuMode::kUser, MmapRecord{Pid{pid}, Tid{pid}, Address{0x1000}, 0x10000,
                                                FileOffset{0x1000}, "/absent/lib"}});
    }
    std::vector<Symbol> symbols;
    for (const char* name : {"a", "b", "c", "d"}) {
      const FileOffset start{0x1000 + symbols.size() * kFunctionSize};
      symbols.push_back({start, start + kFunctionSize, name});
    }
    SymbolTable table;
    table.Add(std::move(symbols));
    machine.FindObject(machine.GetThread(Pid{1}, Tid{1}), CpuMode::kUser, Address{0x1000})
        .dso->SetSymbols(std::move(table));
  }

  void Name(int pid, std::string_view comm) {
    machine.Apply({{}, CommRecord{Pid{pid}, Tid{pid}, comm}});
  }

  void Add(Histogram& histogram, int pid, uint64_t period, const std::vector<uint64_t>& stack) {
    const Sample sample = {
        .ip = Address{stack.front()}, .tid = Tid{pid}, .period = period, .callchain = stack};
    histogram.Add({kAttr, sample, machine.GetThread(Pid{pid}, Tid{pid}), CpuMode::kUser});
  }

  Machine machine;
};

TEST(Histogram, PrintsBeforeAndAfterCollapsingAndSorting) {
  Library library;
  Histogram histogram(library.machine, {.keys = *ParseSortKeys("comm,sym")});
  library.Name(1, "sh");
  library.Add(histogram, 1, 5, {0x1000});
  library.Add(histogram, 1, 7, {0x1100});
  library.Add(histogram, 2, 4, {0x1110});
  EXPECT_EQ(histogram.ToString(), "5 1 sh [.] a\n7 1 sh [.] b\n4 1 :2 [.] b\n");
  library.Name(2, "sh");
  histogram.Collapse();
  EXPECT_EQ(histogram.ToString(), "5 1 sh [.] a\n11 2 sh [.] b\n");
  histogram.Sort();
  EXPECT_EQ(histogram.ToString(), "11 2 sh [.] b\n5 1 sh [.] a\n");
}

TEST(Histogram, LinksEntriesAcrossMachines) {
  Library old_run;
  Library new_run;
  Histogram before(old_run.machine, {.keys = *ParseSortKeys("sym")});
  Histogram after(new_run.machine, {.keys = *ParseSortKeys("sym")});
  old_run.Add(before, 1, 1, {0x1000});
  old_run.Add(before, 1, 2, {0x1100});
  new_run.Add(after, 2, 3, {0x1200});
  new_run.Add(after, 2, 4, {0x1180});
  std::string text;
  for (const LinkedEntries& row :
       LinkHistograms(std::array<const Histogram*, 2>{&before, &after})) {
    for (const HistogramEntry* entry : row.entries)
      text += entry ? std::to_string(entry->self) : "-";
    text += ' ';
  }
  EXPECT_EQ(text, "1- 24 -3 ");
}

std::string PlaceName(uint64_t address) {
  const uint64_t function = (address - 0x1000) / kFunctionSize;
  return function < 4 ? fmt::format("[.] {:c}", static_cast<char>('a' + function))
                      : fmt::format("[.] {:#018x}", address);
}

// Enough samples to fill many batches, and to make every table grow.
RC_GTEST_PROP(Histogram, AgreesWithSummingByName,
              (uint32_t seed, bool has_worker, bool has_graphs)) {
  struct Sums {
    uint64_t children = 0;
    uint64_t self = 0;
    bool operator==(const Sums&) const = default;
  };
  std::mt19937 random(seed);
  Library library;
  Worker worker;
  Histogram histogram(
      library.machine,
      {.keys = *ParseSortKeys("comm,sym"),
       .children = true,
       .call_graphs = has_graphs ? std::optional(CallOrder::kCaller) : std::nullopt},
      has_worker ? &worker : nullptr);
  library.Name(1, "one");
  library.Name(2, "two");
  std::map<std::string, Sums> expected;
  for (uint32_t left = seed % 16 == 0 ? 20'000 : 100; left > 0; --left) {
    const int pid = 1 + random() % 3;
    const uint64_t period = 1 + random() % 1000;
    std::vector<uint64_t> stack(1 + random() % 7);
    std::set<std::string> names;
    const std::string comm = pid == 2 ? "two " : "one ";
    for (uint64_t& address : stack)
      names.insert(comm + PlaceName(address = 0x1000 + random() % 0x600));
    library.Add(histogram, pid, period, stack);
    expected[comm + PlaceName(stack.front())].self += period;
    for (const std::string& name : names) expected[name].children += period;
  }
  library.Name(3, "one");
  histogram.Collapse();
  histogram.Sort();

  const std::vector<std::vector<CallPath>> paths = histogram.CallPaths(0);
  std::map<std::string, Sums> actual;
  uint64_t previous = UINT64_MAX;
  for (const HistogramEntry& entry : histogram.Entries()) {
    const CallNode graph =
        BuildCallGraph(histogram.call_frames(), paths[actual.size()], UINT64_MAX);
    RC_ASSERT(graph.total.period == (has_graphs ? entry.children : 0));
    RC_ASSERT(entry.children <= previous);
    previous = entry.children;
    actual[KeyText(histogram.keys(), 0, entry) + ' ' + KeyText(histogram.keys(), 1, entry)] = {
        entry.children, entry.self};
  }
  RC_ASSERT(actual.size() == histogram.Entries().size());
  RC_ASSERT(actual == expected);
}

RC_GTEST_PROP(TextSink, PrintsNumbersAsPrintfDoes, (uint64_t bits, uint8_t shift, uint8_t least)) {
  const size_t width = least % 17;
  uint64_t power_of_ten = 1;
  for (int i = 0; i < shift % 20; ++i) power_of_ten *= 10;
  for (const uint64_t value : {~bits >> shift % 64, power_of_ten - 1, power_of_ten}) {
    std::string text;
    TextSink sink = TextSink::ToString(text);
    sink.AppendDecimal(value, width);
    sink.AppendDecimal(value, width, '0');
    sink.AppendHex(value, width);
    RC_ASSERT(sink.Flush().has_value());
    RC_ASSERT(text == fmt::format("{0:>{1}}{0:0>{1}}{0:>{1}x}", value, width));
  }
}

TEST(TimeRanges, AreExactToTheNanosecondAndMayBeOpen) {
  EXPECT_THAT(
      *ParseTimeRanges("1.5,2.000000001 ,3 18446744073.7,"),
      testing::ElementsAre(TimeRange{1'500'000'000, 2'000'000'001}, TimeRange{0, 3'000'000'000},
                           TimeRange{18'446'744'073'700'000'000U, UINT64_MAX}));
  for (const char* text :
       {"2,1", "1e3,", "-1,", "1.0000000001,", "99999999999,", "1,2,3", "10%/1"}) {
    EXPECT_FALSE(ParseTimeRanges(text)) << text;
  }
}

}  // namespace
}  // namespace perfrig
