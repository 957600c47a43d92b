// The distinct values that samples have for a histogram's sort keys.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "harness/core/analysis/histogram_entry.h"

namespace perfrig {

// Mixes two words, much faster than the general hash. Both are spread over all of the result.
inline size_t HashWords(uint64_t a, uint64_t b) {
  constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;
  const __uint128_t product = __uint128_t{a + b * kSpread} * kSpread;
  return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
}

class SampleKeyTable {
 public:
  SampleKeyTable(Machine& machine, const SortKeys& keys);

  // It lasts as long as the table.
  const SampleKey& Find(const ThreadSample& sampled, std::string_view trace) {
    const Thread& thread = sampled.thread;
    Recent& recent = recent_[static_cast<uint32_t>(thread.tid) % recent_.size()];
    if (!depends_on_thread_alone_ || recent.tid != thread.tid || recent.name != thread.name) {
      recent = {thread.tid, thread.name, &Lookup(sampled, trace)};
    }
    return *recent.key;
  }

  // By SampleKey::number: the first key whose values read the same now.
  std::vector<const SampleKey*> FirstEqualKeys();

 private:
  // The keys are the leaves of a trie, which has a level for each sort key that a sample decides.
  struct Edge {
    const SampleKey* parent;
    KeyValue value;
    bool operator==(const Edge&) const = default;
  };
  struct EdgeHash {
    size_t operator()(const Edge& edge) const {
      return HashWords(edge.value.number ^ reinterpret_cast<uintptr_t>(edge.value.text),
                       reinterpret_cast<uintptr_t>(edge.parent));
    }
  };

  struct Recent {
    Tid tid{};
    const std::string* name = nullptr;
    const SampleKey* key = nullptr;
  };

  const SampleKey& Lookup(const ThreadSample& sampled, std::string_view trace);
  SampleKey* AddChild(const SampleKey& parent, size_t level, const KeyValue& value);

  Machine& machine_;
  const SortKeys& keys_;
  std::vector<size_t> levels_;
  bool depends_on_thread_alone_ = true;
  std::array<Recent, 256> recent_;
  TextPool texts_;
  std::deque<SampleKey> nodes_;
  absl::flat_hash_map<Edge, SampleKey*, EdgeHash> edges_;
};

}  // namespace perfrig
