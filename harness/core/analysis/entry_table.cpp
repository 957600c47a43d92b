#include "harness/core/analysis/entry_table.h"

#include <thread>

namespace perfrig {
namespace {

using enum SortKey::Kind;

std::string SourceLineKey(const CodeFrame& frame) {
  const Location& at = frame.location;
  if (std::string line = frame.SourceLine(); !line.empty()) return line;
  if (at.symbol) return fmt::format("{}+{}", frame.function(), at.offset - at.symbol->start);
  return at.dso ? ObjectAndAddress(at) : "??:0";
}

void SortOnTwoThreads(std::span<HistogramEntry> entries, const auto& is_before) {
  constexpr size_t kWorthAThread = 20'000;
  if (entries.size() < kWorthAThread) return std::sort(entries.begin(), entries.end(), is_before);
  const auto middle = entries.begin() + entries.size() / 2;
  std::nth_element(entries.begin(), middle, entries.end(), is_before);
  const std::jthread helper([&] { std::sort(entries.begin(), middle, is_before); });
  std::sort(middle, entries.end(), is_before);
}

}  // namespace

EntryTable::EntryTable(const SortKeys& keys)
    : keys_(keys),
      by_dso_(HasKey(keys, kDso)),
      by_symbol_(HasKey(keys, kSymbol)),
      by_source_line_(HasKey(keys, kSourceLine)) {}

// Objects of one short name count as one.
const std::string* EntryTable::NameOf(const Dso& dso) {
  const uint32_t number = dso.identity().number;
  if (number >= dso_names_.size()) dso_names_.resize(number + 1);
  if (!dso_names_[number]) dso_names_[number] = texts_.Intern(dso.short_name());
  return dso_names_[number];
}

EntryTable::LabelSlot EntryTable::FindLabel(const SampleKey& key, const CodeFrame& frame) {
  const Location& at = frame.location;
  FrameIdentity identity = {.sample_key = &key, .has_symbol = by_symbol_ && at.symbol};
  if (identity.has_symbol) {
    identity.place = Raw(at.symbol->start);
    if (frame.is_inlined()) identity.inlined = texts_.Intern(frame.scope->function);
  } else if (by_symbol_) {
    identity.place = Raw(at.mode);
  }
  if (at.dso && (by_dso_ || identity.has_symbol)) identity.object = NameOf(*at.dso);
  if (by_source_line_) identity.source_line = texts_.Intern(SourceLineKey(frame));
  return FindLabel(identity, frame);
}

EntryTable::LabelSlot EntryTable::FindLabel(const FrameIdentity& identity, const CodeFrame& frame) {
  const bool has_addresses = by_symbol_ && !identity.has_symbol;
  const auto [found, is_new] = label_slots_.try_emplace(identity);
  LabelSlot& slot = found->second;
  if (is_new) {
    slot.label = labels_.size();
    labels_.push_back(
        {{identity.sample_key, identity.source_line, frame, has_addresses}, identity});
    if (!has_addresses) slot.only_entry = AddEntry(slot.label, {});
  }
  return slot;
}

uint32_t EntryTable::AddEntry(uint32_t label, FileOffset address) {
  // Room that is never used costs nothing, and copying does.
  if (entries_.size() == entries_.capacity() && entries_.size() < (1 << 20)) {
    entries_.reserve(32 * std::max<size_t>(entries_.size(), 1));
  }
  const uint32_t number = entries_.size();
  entries_.push_back({.label = &labels_[label], .address = address, .number = number});
  return number;
}

void EntryTable::Collapse(std::span<const SampleKey* const> first_equal) {
  const auto is_superseded = [&](const EntryLabel& label) {
    return first_equal[label.sample_key->number] != label.sample_key;
  };
  if (std::any_of(labels_.begin(), labels_.end(), is_superseded)) {
    for (uint32_t number = 0, count = entries_.size(); number < count; ++number) {
      const HistogramEntry from = entries_[number];
      if (!is_superseded(*from.label)) continue;
      FrameIdentity identity = static_cast<const Label*>(from.label)->identity;
      identity.sample_key = first_equal[identity.sample_key->number];
      const LabelSlot slot = FindLabel(identity, from.label->frame);
      const uint32_t target =
          slot.only_entry != kNoEntry ? slot.only_entry : FindAddress(slot.label, from.address);
      HistogramEntry& into = entries_[target];
      into.self += from.self;
      into.children += from.children;
      into.samples += from.samples;
      into.depth = std::max(into.depth, from.depth);
      merges_.emplace_back(number, into.number);
    }
    std::erase_if(entries_, [&](const HistogramEntry& e) { return is_superseded(*e.label); });
  }
  by_address_ = AddressIndex();
  label_slots_ = decltype(label_slots_)();
}

void EntryTable::RankLabels() {
  std::vector<Label*> sorted;
  for (Label& label : labels_) sorted.push_back(&label);
  std::sort(sorted.begin(), sorted.end(),
            [&](const Label* a, const Label* b) { return CompareLabels(keys_, *a, *b) < 0; });
  for (size_t i = 1; i < sorted.size(); ++i) {
    // The labels of the kernel's and of users' unknown addresses share a rank.
    const bool is_equal =
        sorted[i]->has_addresses && CompareLabels(keys_, *sorted[i - 1], *sorted[i]) == 0;
    sorted[i]->rank = is_equal ? sorted[i - 1]->rank : i;
  }
}

void EntryTable::Sort(std::optional<bool> deepest_first) {
  RankLabels();
  for (HistogramEntry& entry : entries_) entry.mark = static_cast<const Label*>(entry.label)->rank;
  SortOnTwoThreads(entries_, [deepest_first](const HistogramEntry& a, const HistogramEntry& b) {
    if (a.children != b.children) return a.children > b.children;
    if (deepest_first && a.depth != b.depth) return (a.depth > b.depth) == *deepest_first;
    if (a.self != b.self) return a.self > b.self;
    return a.mark != b.mark ? a.mark < b.mark : a.address < b.address;
  });
}

std::vector<uint32_t> EntryTable::Places() const {
  std::vector<uint32_t> places(entries_.size() + merges_.size());
  for (uint32_t place = 0; place < entries_.size(); ++place) places[entries_[place].number] = place;
  for (const auto& [from, into] : merges_) places[from] = places[into];
  return places;
}

}  // namespace perfrig
