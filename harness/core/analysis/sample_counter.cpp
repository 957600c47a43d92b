#include "harness/core/analysis/sample_counter.h"

namespace perfrig {
namespace {

using Role = SampleBatch::Role;

// Enough to hide the wait for memory, and few enough that what was asked for stays in the cache.
constexpr size_t kSamplesAtOnce = 64;

AddressKey KeyOf(const SampleKey& key, const SampleBatch::Frame& frame) {
  return AddressKey::Of(frame.address, frame.version, key.number << 2 | Raw(frame.role));
}

}  // namespace

SampleCounter::SampleCounter(const HistogramOptions& options)
    : options_(options),
      needs_symbols_(options.call_graphs || HasKey(options.keys, SortKey::Kind::kSymbol) ||
                     HasKey(options.keys, SortKey::Kind::kSourceLine)),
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
  batch.samples.clear();
  batch.frames.clear();
}

CodeFrame SampleCounter::Resolve(const Frame& frame) const {
  const Symbol* symbol = frame.dso && needs_symbols_ ? frame.dso->FindSymbol(frame.offset) : nullptr;
  return {{frame.address, frame.offset, frame.dso, symbol, frame.mode}};
}

void SampleCounter::AddStep(const SampleKey& key, const Frame& frame, const CodeFrame& code,
                            AddressKey cached_as) {
  const bool is_sampled = frame.role == Role::kSampled;
  Miss miss = {.key = cached_as, .step = static_cast<uint32_t>(steps_.size())};
  if (is_sampled || options_.children) {
    // Without a symbol, perf shows a sample by its offset but a caller by its address.
    miss.lookup = entries_.Prepare(key, code, is_sampled ? frame.offset : FileOffset{Raw(frame.address)});
  }
  misses_.push_back(miss);
  steps_.push_back({.call_frame = !is_sampled && options_.call_graphs ? stacks_.FindFrame(code) : 0});
}

// Fills steps_, and makes each sample's frame count that of its steps.
void SampleCounter::FindSteps(std::span<SampleBatch::Item> samples, const Frame*& frames) {
  const Frame* ahead = frames;
  for (const SampleBatch::Item& sample : samples) {
    for (uint32_t i = 0; i < sample.frame_count; ++i) {
      known_steps_.Prefetch(KeyOf(*sample.key, *ahead++));
    }
  }
  steps_.clear();
  misses_.clear();
  for (SampleBatch::Item& sample : samples) {
    const SampleKey& key = *sample.key;
    const size_t first_step = steps_.size();
    for (const Frame* end = frames + sample.frame_count; frames != end; ++frames) {
      const Frame& frame = *frames;
      if (const StackStep* known = known_steps_.Find(KeyOf(key, frame))) {
        steps_.push_back(*known);
        __builtin_prefetch(&entries_[known->entry]);
      } else if (frame.role == Role::kCallerWithInlines) {
        ForEachInlined(Resolve(frame).location,
                       [&](const CodeFrame& code) { AddStep(key, frame, code, {}); });
      } else {
        AddStep(key, frame, Resolve(frame), KeyOf(key, frame));
      }
    }
    sample.frame_count = steps_.size() - first_step;
  }
  for (const Miss& miss : misses_) {
    StackStep& step = steps_[miss.step];
    step.entry = entries_.Find(miss.lookup);
    __builtin_prefetch(&entries_[step.entry]);
    known_steps_.Put(miss.key, step);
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
