// The distinct stacks of a histogram's samples. Each is kept once, and trees are built from them
// only for the few entries that are heavy enough to show one.
#pragma once

#include <memory_resource>

#include "harness/core/analysis/call_graph.h"
#include "harness/core/analysis/entry_table.h"

namespace perfrig {

// What one frame of a stack counts towards.
struct StackStep {
  uint32_t entry = 0;
  uint32_t call_frame = 0;
};

class StackTable {
 public:
  // Without children, the entries of steps mean nothing.
  explicit StackTable(bool children) : children_(children) {}

  // Its index among frames(). Frames in one function count as one.
  uint32_t FindFrame(const CodeFrame& frame);
  // Starts to load what FindFrame() will read for an address outside any map.
  void PrefetchUnmapped(Address address) const {
    bare_addresses_.Prefetch(ObjectNumber(nullptr), FileOffset{Raw(address)});
  }
  std::span<const CodeFrame> frames() const { return frames_; }

  // The steps are in the order of the graph.
  void Add(uint32_t own_entry, std::span<const StackStep> steps, CallWeight weight);

  // For each of the first `count` places, as EntryTable::Places() has them. A sample's own entry
  // gets its whole stack, and a caller's gets the part from its first appearance on.
  std::vector<std::vector<CallPath>> CallPaths(std::span<const uint32_t> places,
                                               size_t count) const;

 private:
  // The own entry, the call frames, and with children the entry of each frame.
  // The hash is kept, so that a growing table need not read them again.
  struct Stack {
    struct Hash {
      size_t operator()(const Stack& stack) const { return stack.hash; }
    };
    std::span<const uint32_t> words() const { return {start, size}; }
    bool operator==(const Stack& other) const {
      return hash == other.hash &&
             std::equal(start, start + size, other.start, other.start + other.size);
    }

    const uint32_t* start;
    uint32_t size;
    uint32_t hash;
  };

  static uint32_t ObjectNumber(const Dso* dso) { return dso ? dso->identity().number + 1 : 0; }

  bool children_;
  TextPool texts_;
  std::vector<CodeFrame> frames_;
  absl::flat_hash_map<FrameIdentity, uint32_t, FrameIdentity::Hash> functions_;
  // Stacks that were walked without frame pointers have very many of these.
  AddressIndex bare_addresses_;
  std::vector<uint32_t> words_;
  std::pmr::monotonic_buffer_resource kept_words_;
  absl::flat_hash_map<Stack, CallWeight, Stack::Hash> stacks_;
};

}  // namespace perfrig
