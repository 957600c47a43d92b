// The entries of a histogram, and how a frame finds its own.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "harness/core/analysis/huge_pages.h"
#include "harness/core/analysis/sample_key_table.h"

namespace perfrig {

// Tells labels, or the frames of call graphs, apart without comparing any text.
struct FrameIdentity {
  struct Hash {
    size_t operator()(const FrameIdentity& id) const {
      const auto word = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
      return HashWords(id.place ^ word(id.inlined) ^ word(id.source_line) << 20,
                       word(id.object) ^ word(id.sample_key) << 16);
    }
  };
  bool operator==(const FrameIdentity&) const = default;

  const SampleKey* sample_key = nullptr;
  const void* object = nullptr;
  uint64_t place = 0;
  const std::string* inlined = nullptr;
  const std::string* source_line = nullptr;
  bool has_symbol = false;
};

class EntryTable {
 public:
  // What Find() needs. Finding is in two steps so that many lookups can wait for memory at once.
  struct Lookup {
    FileOffset address{};
    uint32_t label = 0;
    mutable uint32_t entry = 0;
  };

  explicit EntryTable(const SortKeys& keys);

  // `address` is what the entry shows if the frame has no symbol.
  Lookup Prepare(const SampleKey& key, const CodeFrame& frame, FileOffset address);
  // The entry's number. It is added if it is new.
  uint32_t Find(const Lookup& lookup);
  // Only until Collapse().
  HistogramEntry& operator[](uint32_t number) { return entries_[number]; }

  // Merges entries whose sample keys have the same first equal one. Nothing can be found afterwards.
  void Collapse(std::span<const SampleKey* const> first_equal);
  // `deepest_first`, if given, orders entries of equal total period by their call graphs' depth.
  void Sort(std::optional<bool> deepest_first);

  std::span<const HistogramEntry> entries() const { return entries_; }
  // By the number that Find() gave: the place among entries() of it, or of what it was merged into.
  std::vector<uint32_t> Places() const;

 private:
  static constexpr uint32_t kNoEntry = UINT32_MAX;

  struct Label : EntryLabel {
    FrameIdentity identity;
    uint32_t rank = 0;
  };
  struct LookupHash {
    size_t operator()(const Lookup& key) const { return HashWords(Raw(key.address), key.label); }
  };
  struct LookupEqual {
    bool operator()(const Lookup& a, const Lookup& b) const {
      return a.address == b.address && a.label == b.label;
    }
  };
  struct LabelSlot {
    uint32_t label = 0;
    uint32_t only_entry = kNoEntry;  // If it has no addresses.
  };

  const std::string* NameOf(const Dso& dso);
  Lookup FindLabel(const FrameIdentity& identity, const CodeFrame& frame, FileOffset address);
  uint32_t AddEntry(uint32_t label, FileOffset address);
  void RankLabels();

  const SortKeys& keys_;
  const bool by_dso_;
  const bool by_symbol_;
  const bool by_source_line_;
  TextPool texts_;
  std::vector<const std::string*> dso_names_;
  std::deque<Label> labels_;
  absl::flat_hash_map<FrameIdentity, LabelSlot, FrameIdentity::Hash> label_slots_;
  absl::flat_hash_set<Lookup, LookupHash, LookupEqual, HugePageAllocator<Lookup>> by_address_;
  std::vector<HistogramEntry, HugePageAllocator<HistogramEntry>> entries_;
  std::vector<std::pair<uint32_t, uint32_t>> merges_;  // From and into, by number.
};

}  // namespace perfrig
