// The half of a histogram that needs symbols but no maps, and so can run behind the machine, on
// another thread. It takes samples in batches, so that it can ask for memory before it needs it.
#pragma once

#include "harness/core/analysis/histogram.h"
#include "harness/core/analysis/stack_table.h"
#include "harness/core/machine/address_cache.h"

namespace perfrig {

// A cache line of its own, since one thread fills a batch while the other empties its neighbour.
struct alignas(64) SampleBatch {
  enum class Role : uint8_t {
    kSampled,
    kSampledAndCaller,  // A stack mostly starts with the sampled address.
    kCaller,
    kCallerWithInlines,
  };
  struct Frame {
    Address address;
    FileOffset offset;
    Dso* dso;
    uint32_t object;  // The number of `dso`, or without one, a number for the mode.
    CpuMode mode;
    Role role;
  };
  struct Item {
    const SampleKey* key;
    uint64_t period;
    uint32_t frame_count;
  };

  void Clear() {
    samples.clear();
    frames.clear();
  }

  std::vector<Item> samples;
  // For each sample: where it was taken, then its stack, innermost first.
  std::vector<Frame> frames;
};

class SampleCounter {
 public:
  explicit SampleCounter(const HistogramOptions& options);

  // Leaves the batch empty.
  void Count(SampleBatch& batch);

  bool needs_symbols() const { return needs_symbols_; }
  EntryTable& entries() { return entries_; }
  const StackTable& stacks() const { return stacks_; }

 private:
  using Frame = SampleBatch::Frame;

  // What holds for some of the offsets in a small block of an object, wherever that is mapped.
  struct Known {
    EntryTable::LabelSlot slot;
    uint32_t call_frame;  // Only for a place that has a symbol.
    bool has_symbol;
    uint8_t first;
    uint8_t last;
  };
  // A step whose entry is yet to be found.
  struct Pending {
    FileOffset address;
    uint32_t label;
    uint32_t step;
  };

  AddressKey KeyOf(const SampleKey& key, const Frame& frame) const;
  const Known& Recall(const SampleKey& key, const Frame& frame);
  Known LearnBlock(const SampleKey& key, const Frame& frame);
  Known Learn(const SampleKey& key, const Frame& frame, const CodeFrame& code);
  void AddStep(const Frame& frame, const Known& known, bool is_sampled);
  void FindSteps(std::span<SampleBatch::Item> samples, const Frame*& frames);
  void CountSample(std::span<StackStep> steps, uint64_t period);

  const HistogramOptions& options_;
  const bool needs_symbols_;
  const uint64_t block_mask_;  // An offset's bits within its block.
  EntryTable entries_;
  StackTable stacks_;
  AddressCache<Known> known_;
  std::vector<StackStep> steps_;
  std::vector<Pending> pending_;
  uint64_t samples_counted_ = 0;
};

}  // namespace perfrig
