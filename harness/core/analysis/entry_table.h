// The entries of a histogram, and how a frame finds its own.
#pragma once

#include "harness/core/analysis/address_index.h"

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
  static constexpr uint32_t kNoEntry = UINT32_MAX;

  struct LabelSlot {
    uint32_t label = 0;
    uint32_t only_entry = kNoEntry;  // Unless it has addresses.
  };

  explicit EntryTable(const SortKeys& keys);

  // Labels and entries are added as they are first asked for.
  LabelSlot FindLabel(const SampleKey& key, const CodeFrame& frame);
  // The number of the entry for one address of a label that has addresses.
  uint32_t FindAddress(uint32_t label, FileOffset address) {
    return by_address_.Find(label, address, [&] { return AddEntry(label, address); });
  }
  // Starts to load what FindAddress() will read.
  void Prefetch(uint32_t label, FileOffset address) const { by_address_.Prefetch(label, address); }
  // Only until Collapse().
  HistogramEntry& operator[](uint32_t number) { return entries_[number]; }

  // Merges entries whose sample keys have the same first equal one. Nothing can be found
  // afterwards.
  void Collapse(std::span<const SampleKey* const> first_equal);
  // `deepest_first`, if given, orders entries of equal total period by their call graphs' depth.
  void Sort(std::optional<bool> deepest_first);

  std::span<const HistogramEntry> entries() const { return entries_; }
  // By the number that an entry was found under: the place among entries() of it, or of what it was
  // merged into.
  std::vector<uint32_t> Places() const;

 private:
  struct Label : EntryLabel {
    FrameIdentity identity;
    uint32_t rank = 0;
  };

  const std::string* NameOf(const Dso& dso);
  LabelSlot FindLabel(const FrameIdentity& identity, const CodeFrame& frame);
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
  AddressIndex by_address_;
  std::vector<HistogramEntry> entries_;
  std::vector<std::pair<uint32_t, uint32_t>> merges_;  // From and into, by number.
};

}  // namespace perfrig
