#include "harness/core/analysis/histogram.h"

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "harness/core/machine/address_cache.h"

namespace perfrig {
namespace {

using enum SortKey::Kind;

// Tells entries, or the frames of call graphs, apart without comparing any text.
struct Identity {
  uint32_t sample_key = 0;
  bool has_symbol = false;
  uint64_t place = 0;
  const void* object = nullptr;
  const std::string* inlined = nullptr;
  const std::string* source_line = nullptr;

  bool operator==(const Identity&) const = default;
  template <typename H>
  friend H AbslHashValue(H hash, const Identity& id) {
    return H::combine(std::move(hash), id.place ^ uint64_t{id.sample_key} << 40, id.object,
                      id.inlined ? id.inlined : id.source_line);
  }
};

// What one frame of a stack counts towards.
struct Step {
  uint32_t entry = 0;
  uint32_t call_frame = 0;
};

std::string SourceLineKey(const CodeFrame& frame) {
  const Location& at = frame.location;
  if (std::string line = frame.SourceLine(); !line.empty()) return line;
  if (at.symbol) return fmt::format("{}+{}", frame.function(), at.offset - at.symbol->start);
  return at.dso ? ObjectAndAddress(at) : "??:0";
}

}  // namespace

class Histogram::Table {
 public:
  Table(Machine& machine, HistogramOptions options)
      : machine_(machine), options_(std::move(options)) {}

  void Add(const ThreadSample& sampled, std::string_view trace) {
    const Sample& sample = sampled.sample;
    const CallWeight weight = {
        options_.by_weight ? std::max<uint64_t>(sample.weight, 1) : sample.period, 1};
    total_ += weight;
    if (!options_.filter.Selects(machine_, sampled)) return;
    selected_ += weight;

    const uint32_t key = FindSampleKey({sampled, machine_, texts_, trace});
    const uint32_t own = sampled_.Get(sample.ip, machine_.VersionOf(sampled.thread, sampled.mode),
                                      key, [&] { return FindOwnEntry(sampled, key); });
    HistogramEntry& entry = entries_[own];
    entry.self += weight.period;
    entry.children += weight.period;
    entry.last_sample = total_.samples;
    ++entry.samples;
    if ((options_.children || options_.call_graphs) &&
        sampled.attr.sample_type.Has(SampleField::kCallchain)) {
      AddStack(sampled, key, own, weight);
    }
  }

  void Collapse() {
    const std::vector<uint32_t> first_equal = FirstEqualSampleKeys();
    std::vector<std::pair<uint32_t, Identity>> moved;
    for (const auto& [identity, number] : entry_numbers_) {
      if (first_equal[identity.sample_key] != identity.sample_key) {
        moved.emplace_back(number, identity);
      }
    }
    std::sort(moved.begin(), moved.end(), [](auto& a, auto& b) { return a.first < b.first; });
    for (auto& [number, identity] : moved) {
      entry_numbers_.erase(identity);
      identity.sample_key = first_equal[identity.sample_key];
      const auto [found, is_new] = entry_numbers_.try_emplace(identity, number);
      if (!is_new) Merge(entries_[number], entries_[found->second]);
    }
    std::erase_if(order_, [&](uint32_t number) { return entries_[number].number != number; });
  }

  void Sort() {
    std::sort(order_.begin(), order_.end(), [&](uint32_t left, uint32_t right) {
      const HistogramEntry& a = entries_[left];
      const HistogramEntry& b = entries_[right];
      if (a.children != b.children) return a.children > b.children;
      // Of functions that only call each other, the one that the graphs start from comes first.
      if (options_.children && a.depth != b.depth) {
        return (a.depth > b.depth) == (options_.call_graphs == CallOrder::kCaller);
      }
      if (a.self != b.self) return a.self > b.self;
      return CompareKeys(options_.keys, a, b) < 0;
    });
  }

  std::vector<std::vector<CallPath>> CallPaths(uint64_t least_period) const {
    std::vector<std::vector<CallPath>> paths(entries_.size());
    std::vector<const void*> last_stack(entries_.size());
    for (const auto& stack : stacks_) {
      const std::span<const uint32_t> words = stack.first;
      const std::span<const uint32_t> frames =
          words.subspan(1, (words.size() - 1) / (options_.children ? 2 : 1));
      const auto add = [&](uint32_t counted, size_t from) {
        const HistogramEntry& entry = entries_[entries_[counted].number];
        if (entry.children < least_period || frames.empty()) return;
        if (std::exchange(last_stack[entry.number], &stack) == &stack) return;
        paths[entry.number].push_back({frames.subspan(from), stack.second});
      };
      add(words[0], 0);
      const std::span<const uint32_t> callers = words.subspan(1 + frames.size());
      for (size_t i = 0; i < callers.size(); ++i) add(callers[i], i);
    }
    return paths;
  }

 private:
  friend class Histogram;

  uint32_t FindSampleKey(const KeySource& source) {
    // A trie, with a level for each sort key.
    uint32_t node = 0;
    for (size_t i = 0; i < values_.size(); ++i) {
      if (!options_.keys[i]->value_of) continue;
      const KeyValue& value = values_[i] = options_.keys[i]->value_of(source);
      node =
          sample_key_trie_
              .try_emplace(std::tuple(node, value.number, value.text), sample_key_trie_.size() + 1)
              .first->second;
    }
    if (node >= sample_keys_.size()) {
      sample_keys_.resize(node);
      sample_keys_.push_back({&source.sampled.thread, values_});
    }
    return node;
  }

  std::vector<uint32_t> FirstEqualSampleKeys() {
    std::vector<uint32_t> first_equal;
    absl::flat_hash_map<std::vector<std::pair<uint64_t, const std::string*>>, uint32_t> seen;
    for (const SampleKey& key : sample_keys_) {
      std::vector<std::pair<uint64_t, const std::string*>> values;
      for (const KeyValue& value : key.values) {
        values.emplace_back(value.number, value.text ? texts_.Intern(*value.text) : nullptr);
      }
      first_equal.push_back(seen.try_emplace(std::move(values), first_equal.size()).first->second);
    }
    return first_equal;
  }

  static void Merge(HistogramEntry& from, HistogramEntry& into) {
    into.self += from.self;
    into.children += from.children;
    into.samples += from.samples;
    into.depth = std::max(into.depth, from.depth);
    from.number = into.number;
  }

  // Reads no symbols unless something shows them.
  Location Locate(const Thread& thread, CpuMode mode, Address address) {
    return needs_symbols_ ? machine_.Resolve(thread, mode, address)
                          : machine_.FindObject(thread, mode, address);
  }

  // Objects of one short name count as one.
  const std::string* NameOf(const Dso& dso) {
    const uint32_t number = dso.identity().number;
    if (number >= dso_names_.size()) dso_names_.resize(number + 1);
    if (!dso_names_[number]) dso_names_[number] = texts_.Intern(dso.short_name());
    return dso_names_[number];
  }

  const std::string* InlinedName(const CodeFrame& frame) {
    return frame.is_inlined() ? texts_.Intern(frame.scope->function) : nullptr;
  }

  uint32_t FindEntry(uint32_t key, const CodeFrame& frame, const std::string* source_line) {
    const Location& at = frame.location;
    Identity identity = {.sample_key = key, .source_line = source_line};
    if (by_symbol_) {
      identity.has_symbol = at.symbol != nullptr;
      identity.place = Raw(at.symbol ? at.symbol->start : at.offset);
      identity.inlined = InlinedName(frame);
    }
    if (at.dso && (by_dso_ || identity.has_symbol)) identity.object = NameOf(*at.dso);
    const auto [found, is_new] = entry_numbers_.try_emplace(identity, entries_.size());
    if (is_new) {
      order_.push_back(found->second);
      entries_.push_back({.number = found->second,
                          .sample_key = &sample_keys_[key],
                          .source_line = source_line,
                          .frame = frame});
    }
    return found->second;
  }

  const std::string* SourceLineOf(const CodeFrame& frame) {
    return by_source_line_ ? texts_.Intern(SourceLineKey(frame)) : nullptr;
  }

  uint32_t FindOwnEntry(const ThreadSample& sampled, uint32_t key) {
    const CodeFrame frame = {Locate(sampled.thread, sampled.mode, sampled.sample.ip)};
    return FindEntry(key, frame, SourceLineOf(frame));
  }

  Step FindStep(uint32_t key, CodeFrame frame) {
    Step step;
    Location& at = frame.location;
    if (options_.children) {
      const std::string* source_line = SourceLineOf(frame);
      // perf shows a caller that has no symbol by its address, but a sample by its offset.
      if (!at.symbol) at.offset = FileOffset{Raw(at.address)};
      step.entry = FindEntry(key, frame, source_line);
    }
    if (options_.call_graphs) {
      const Identity identity = {.has_symbol = at.symbol != nullptr,
                                 .place = at.symbol ? Raw(at.symbol->start) : Raw(at.address),
                                 .object = at.dso,
                                 .inlined = InlinedName(frame)};
      const auto [found, is_new] = call_frame_numbers_.try_emplace(identity, call_frames_.size());
      if (is_new) call_frames_.push_back(frame);
      step.call_frame = found->second;
    }
    return step;
  }

  void AddStack(const ThreadSample& sampled, uint32_t key, uint32_t own, CallWeight weight) {
    steps_.clear();
    for (const StackFrame& frame : walker_.Walk(sampled)) {
      const auto locate = [&] { return Locate(sampled.thread, frame.mode, frame.address); };
      if (frame.is_unwound && options_.stacks.inlines) {
        ForEachInlined(locate(), [&](const CodeFrame& f) { steps_.push_back(FindStep(key, f)); });
      } else {
        steps_.push_back(callers_.Get(frame.address, machine_.VersionOf(sampled.thread, frame.mode),
                                      key, [&] { return FindStep(key, {locate()}); }));
      }
    }
    if (options_.call_graphs == CallOrder::kCaller) std::reverse(steps_.begin(), steps_.end());
    uint32_t depth = options_.call_graphs ? steps_.size() : 0;
    entries_[own].depth = std::max(entries_[own].depth, depth);
    if (options_.call_graphs) KeepStack(own, weight);
    if (!options_.children) return;
    for (const Step& step : steps_) {
      HistogramEntry& entry = entries_[step.entry];
      if (std::exchange(entry.last_sample, total_.samples) != total_.samples) {
        entry.children += weight.period;
        entry.depth = std::max(entry.depth, depth);
      }
      if (depth > 0) --depth;
    }
  }

  // Each distinct stack is kept once, and trees are only built for the entries that show one.
  void KeepStack(uint32_t own, CallWeight weight) {
    stack_.assign(1, own);
    for (const Step& step : steps_) stack_.push_back(step.call_frame);
    if (options_.children) {
      for (const Step& step : steps_) stack_.push_back(step.entry);
    }
    stacks_[stack_] += weight;
  }

  Machine& machine_;
  const HistogramOptions options_;
  const bool by_dso_ = HasKey(options_.keys, kDso);
  const bool by_symbol_ = HasKey(options_.keys, kSymbol);
  const bool by_source_line_ = HasKey(options_.keys, kSourceLine);
  const bool needs_symbols_ = by_symbol_ || by_source_line_ || options_.call_graphs;
  StackWalker walker_{machine_, options_.stacks.max_stack};
  TextPool texts_;
  std::vector<const std::string*> dso_names_;
  CallWeight total_;
  CallWeight selected_;

  std::vector<KeyValue> values_ = std::vector<KeyValue>(options_.keys.size());
  absl::flat_hash_map<std::tuple<uint32_t, uint64_t, const std::string*>, uint32_t>
      sample_key_trie_;
  std::deque<SampleKey> sample_keys_;  // By node. Those of inner nodes are blank.

  // One that was merged away has the number of the one that took it in.
  std::vector<HistogramEntry> entries_;
  absl::flat_hash_map<Identity, uint32_t> entry_numbers_;
  std::vector<uint32_t> order_;
  AddressCache<uint32_t> sampled_;
  AddressCache<Step> callers_;

  std::vector<Step> steps_;
  std::vector<CodeFrame> call_frames_;
  absl::flat_hash_map<Identity, uint32_t> call_frame_numbers_;
  // The sample's own entry, the call frames, and with children the entry of each frame.
  std::vector<uint32_t> stack_;
  absl::flat_hash_map<std::vector<uint32_t>, CallWeight> stacks_;
};

Histogram::Histogram(Machine& machine, HistogramOptions options)
    : table_(std::make_unique<Table>(machine, std::move(options))) {}
Histogram::Histogram(Histogram&&) noexcept = default;
Histogram::~Histogram() = default;

void Histogram::Add(const ThreadSample& sampled, std::string_view trace) {
  table_->Add(sampled, trace);
}
void Histogram::Collapse() { table_->Collapse(); }
void Histogram::Sort() { table_->Sort(); }
const SortKeys& Histogram::keys() const { return table_->options_.keys; }
CallWeight Histogram::total() const { return table_->total_; }
CallWeight Histogram::selected() const { return table_->selected_; }
std::span<const CodeFrame> Histogram::call_frames() const { return table_->call_frames_; }

std::vector<std::vector<CallPath>> Histogram::CallPaths(uint64_t least_period) const {
  return table_->CallPaths(least_period);
}

std::vector<const HistogramEntry*> Histogram::Entries() const {
  std::vector<const HistogramEntry*> entries;
  for (const uint32_t number : table_->order_) entries.push_back(&table_->entries_[number]);
  return entries;
}

std::string Histogram::ToString() const {
  std::string text;
  for (const HistogramEntry* entry : Entries()) {
    if (table_->options_.children) text += fmt::format("{} ", entry->children);
    text += fmt::format("{} {}", entry->self, entry->samples);
    for (size_t i = 0; i < keys().size(); ++i) text += ' ' + KeyText(keys(), i, *entry);
    text += '\n';
  }
  return text;
}

const HistogramEntry& LinkedEntries::any() const {
  return **std::find_if(entries.begin(), entries.end(), [](const auto* entry) { return entry; });
}

std::vector<LinkedEntries> LinkHistograms(std::span<const Histogram* const> histograms) {
  const auto by_keys = [&](const HistogramEntry* a, const HistogramEntry* b) {
    return CompareKeys(histograms.front()->keys(), *a, *b) < 0;
  };
  std::map<const HistogramEntry*, size_t, decltype(by_keys)> places(by_keys);
  std::vector<LinkedEntries> linked;
  for (size_t i = 0; i < histograms.size(); ++i) {
    for (const HistogramEntry* entry : histograms[i]->Entries()) {
      size_t place = linked.size();
      if (histograms.size() > 1) place = places.try_emplace(entry, place).first->second;
      if (place == linked.size()) linked.push_back({{histograms.size(), nullptr}});
      linked[place].entries[i] = entry;
    }
  }
  return linked;
}

}  // namespace perfrig
