// One line of a histogram: the samples that agree in every sort key.
#pragma once

#include <compare>

#include "harness/core/analysis/sort_keys.h"

namespace perfrig {

// The part of an entry's key that is the same for all frames of a sample.
struct SampleKey {
  uint32_t number = 0;
  const Thread* thread = nullptr;  // Of the first such sample.
  std::vector<KeyValue> values;    // By sort key. Blank for those that depend on the frame.
};

// All of an entry's key but its address. Code without symbols gives very many entries, which
// differ in that alone, so whatever is slow is done once for their label.
struct EntryLabel {
  const SampleKey* sample_key = nullptr;
  const std::string* source_line = nullptr;  // With that sort key.
  CodeFrame frame;                           // The first that was counted here.
  bool has_addresses = false;                // It is sorted by symbol, and has none.
};

struct HistogramEntry {
  uint64_t self = 0;      // The period of the samples that were taken here.
  uint64_t children = 0;  // The period of those that have it anywhere on their stack.
  uint64_t samples = 0;   // How many were taken here.
  const EntryLabel* label = nullptr;
  FileOffset address{};  // If the label has addresses.
  uint32_t depth = 0;    // Of its call graph.
  uint32_t number = 0;   // Its place in order of arrival.
  uint64_t mark = 0;     // For the table that owns it.
};

// The entry's value for keys[index], as `perf report` words it, without padding.
std::string KeyText(const SortKeys& keys, size_t index, const HistogramEntry& entry);

// The order of entries that have equal periods. They may be of different machines, and are equal
// if they stand for the same thing.
std::strong_ordering CompareKeys(const SortKeys& keys, const HistogramEntry& a,
                                 const HistogramEntry& b);
std::strong_ordering CompareLabels(const SortKeys& keys, const EntryLabel& a, const EntryLabel& b);

}  // namespace perfrig
