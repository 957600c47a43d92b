#include "harness/core/analysis/sample_counter.h"

namespace perfrig {
namespace {

using Role = SampleBatch::Role;

// Enough to hide the wait for memory, and few enough that what was asked for stays in the cache.
constexpr size_t kSamplesAtOnce = 64;
// Few blocks of this size hold parts of two hot functions.
constexpr uint64_t kBlockSize = 64;

CodeFrame CodeAt(const SampleBatch::Frame& frame, const Symbol* symbol) {
  return {{frame.address, frame.offset, frame.dso, symbol, frame.mode}};
}

}  // namespace

SampleCounter::SampleCounter(const HistogramOptions& options)
    : options_(options),
      needs_symbols_(options.call_graphs || HasKey(options.keys, SortKey::Kind::kSymbol) ||
                     HasKey(options.keys, SortKey::Kind::kSourceLine)),
      block_mask_(HasKey(options.keys, SortKey::Kind::kSourceLine) ? 0 : kBlockSize - 1),
      entries_(options.keys),
      stacks_(options.children) {}

void SampleCounter::Count(SampleBatch& batch) {
  const Frame* frames = batch.frames.data();
  for (std::span<SampleBatch::Item> rest = batch.samples; !rest.empty();) {
    const std::span<SampleBatch::Item> some = rest.first(std::min(rest.size(), kSamplesAtOnce));
    rest = rest.subspan(some.size());
    FindSteps(some, frames);
    std::span<StackStep> steps = steps_;
    for (const SampleBatch::Item& sample : some) {
      CountSample(steps.first(sample.frame_count), sample.period);
      steps = steps.subspan(sample.frame_count);
    }
  }
  batch.Clear();
}

// All addresses outside any map are alike. Without children, a caller has no label.
AddressKey SampleCounter::KeyOf(const SampleKey& key, const Frame& frame) const {
  const bool is_counted = options_.children || frame.role < Role::kCaller;
  return AddressKey::Of(FileOffset{frame.dso ? Raw(frame.offset) & ~block_mask_ : 0}, frame.object,
                        is_counted ? key.number + 1 : 0);
}

SampleCounter::Known SampleCounter::Learn(const SampleKey& key, const Frame& frame,
                                          const CodeFrame& code) {
  Known known = {.has_symbol = code.location.symbol != nullptr};
  if (options_.children || frame.role < Role::kCaller) known.slot = entries_.FindLabel(key, code);
  if (options_.call_graphs && known.has_symbol) known.call_frame = stacks_.FindFrame(code);
  return known;
}

SampleCounter::Known SampleCounter::LearnBlock(const SampleKey& key, const Frame& frame) {
  const SymbolRun run =
      frame.dso && needs_symbols_ ? frame.dso->FindSymbolRun(frame.offset) : SymbolRun();
  Known known = Learn(key, frame, CodeAt(frame, run.symbol));
  known.first = std::max(Raw(run.first), Raw(frame.offset) & ~block_mask_) & block_mask_;
  known.last = std::min(Raw(run.last), Raw(frame.offset) | block_mask_) & block_mask_;
  return known;
}

inline const SampleCounter::Known& SampleCounter::Recall(const SampleKey& key, const Frame& frame) {
  const AddressKey block = KeyOf(key, frame);
  const uint64_t within = Raw(frame.offset) & block_mask_;
  const Known* known = known_.Find(block);
  if (known && known->first <= within && within <= known->last) return *known;
  return known_.Put(block, LearnBlock(key, frame));
}

[[gnu::always_inline]] inline void SampleCounter::AddStep(const Frame& frame, const Known& known,
                                                          bool is_sampled) {
  StackStep step = {known.slot.only_entry, known.call_frame};
  if (options_.call_graphs && !known.has_symbol && !is_sampled) {
    step.call_frame = stacks_.FindFrame(CodeAt(frame, nullptr));
  }
  if (!is_sampled && !options_.children) {
    step.entry = 0;
  } else if (step.entry == EntryTable::kNoEntry) {
    // Without a symbol, perf shows a sample by its offset but a caller by its address.
    const FileOffset address = is_sampled ? frame.offset : FileOffset{Raw(frame.address)};
    entries_.Prefetch(known.slot.label, address);
    pending_.emplace_back() = {address, known.slot.label, static_cast<uint32_t>(steps_.size())};
  } else if (options_.children || is_sampled) {
    __builtin_prefetch(&entries_[step.entry]);
  }
  steps_.emplace_back() = step;
}

// Fills steps_, and makes each sample's frame count that of its steps.
void SampleCounter::FindSteps(std::span<SampleBatch::Item> samples, const Frame*& frames) {
  const Frame* ahead = frames;
  for (const SampleBatch::Item& sample : samples) {
    for (const Frame* end = ahead + sample.frame_count; ahead != end; ++ahead) {
      known_.Prefetch(KeyOf(*sample.key, *ahead));
      if (options_.call_graphs && !ahead->dso) stacks_.PrefetchUnmapped(ahead->address);
    }
  }
  steps_.clear();
  pending_.clear();
  for (SampleBatch::Item& sample : samples) {
    const SampleKey& key = *sample.key;
    const size_t first_step = steps_.size();
    for (const Frame& frame : std::span(frames, sample.frame_count)) {
      if (frame.role == Role::kCallerWithInlines) [[unlikely]] {
        const Symbol* symbol =
            frame.dso && needs_symbols_ ? frame.dso->FindSymbol(frame.offset) : nullptr;
        ForEachInlined(CodeAt(frame, symbol).location, [&](const CodeFrame& code) {
          AddStep(frame, Learn(key, frame, code), false);
        });
        continue;
      }
      const Known& known = Recall(key, frame);
      AddStep(frame, known, frame.role != Role::kCaller);
      if (frame.role != Role::kSampledAndCaller) continue;
      // Else the second step would only count towards the same entry again.
      if (options_.call_graphs || known.slot.only_entry == EntryTable::kNoEntry)
        AddStep(frame, known, false);
    }
    frames += std::exchange(sample.frame_count, steps_.size() - first_step);
  }
  for (const Pending& pending : pending_) {
    const uint32_t entry = entries_.FindAddress(pending.label, pending.address);
    __builtin_prefetch(&entries_[entry]);
    steps_[pending.step].entry = entry;
  }
}

void SampleCounter::CountSample(std::span<StackStep> steps, uint64_t period) {
  const uint64_t mark = ++samples_counted_;
  const std::span<StackStep> stack = steps.subspan(1);
  uint32_t depth = 0;
  if (options_.call_graphs) {
    if (options_.call_graphs == CallOrder::kCaller) std::reverse(stack.begin(), stack.end());
    stacks_.Add(steps.front().entry, stack, {period, 1});
    depth = stack.size();
  }
  HistogramEntry& own = entries_[steps.front().entry];
  own.self += period;
  own.children += period;
  own.mark = mark;
  own.depth = std::max(own.depth, depth);
  ++own.samples;
  if (!options_.children) return;
  for (const StackStep& step : stack) {
    // A function that recurses counts once.
    HistogramEntry& caller = entries_[step.entry];
    const bool is_first = std::exchange(caller.mark, mark) != mark;
    caller.children += is_first ? period : 0;
    if (depth == 0) continue;
    if (is_first) caller.depth = std::max(caller.depth, depth);
    --depth;
  }
}

}  // namespace perfrig
