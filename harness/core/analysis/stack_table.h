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
  std::span<const CodeFrame> frames() const { return frames_; }

  // The steps are in the order of the graph.
  void Add(uint32_t own_entry, std::span<const StackStep> steps, CallWeight weight);

  // For each of the first `count` places, as EntryTable::Places() has them. A sample's own entry
  // gets its whole stack, and a caller's gets the part from its first appearance on.
  std::vector<std::vector<CallPath>> CallPaths(std::span<const uint32_t> places,
                                               size_t count) const;

 private:
  // The own entry, the call frames, and with children the entry of each frame.
  using Words = std::span<const uint32_t>;
  struct WordsHash {
    size_t operator()(Words words) const;
  };
  struct WordsEqual {
    bool operator()(Words a, Words b) const {
      return std::equal(a.begin(), a.end(), b.begin(), b.end());
    }
  };

  bool children_;
  TextPool texts_;
  std::vector<CodeFrame> frames_;
  absl::flat_hash_map<FrameIdentity, uint32_t, FrameIdentity::Hash> frame_numbers_;
  std::vector<uint32_t> words_;
  std::pmr::monotonic_buffer_resource kept_words_;
  absl::flat_hash_map<Words, CallWeight, WordsHash, WordsEqual> stacks_;
};

}  // namespace perfrig
