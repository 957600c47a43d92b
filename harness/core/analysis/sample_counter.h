// The half of a histogram that needs symbols but no maps, and so can run behind the machine, on
// another thread. It takes samples in batches, so that it can ask for memory before it needs it.
#pragma once

#include "harness/core/analysis/histogram.h"
#include "harness/core/analysis/stack_table.h"
#include "harness/core/machine/address_cache.h"

namespace perfrig {

// A cache line of its own, since one thread fills a batch while the other empties its neighbour.
struct alignas(64) SampleBatch {
  enum class Role : uint8_t { kSampled, kCaller, kCallerWithInlines };
  struct Frame {
    Address address;
    FileOffset offset;
    Dso* dso;
    MapsVersion version;
    CpuMode mode;
    Role role;
  };
  struct Item {
    const SampleKey* key;
    uint64_t period;
    uint32_t frame_count;
  };

  std::vector<Item> samples;
  // For each sample: where it was taken, then its stack, innermost first.
  std::vector<Frame> frames;
};

class SampleCounter {
 public:
  explicit SampleCounter(const HistogramOptions& options);

  // Leaves the batch empty.
  void Count(SampleBatch& batch);

  EntryTable& entries() { return entries_; }
  const StackTable& stacks() const { return stacks_; }

 private:
  using Frame = SampleBatch::Frame;

  struct Miss {
    AddressKey key;
    EntryTable::Lookup lookup;
    uint32_t step;
  };

  CodeFrame Resolve(const Frame& frame) const;
  void AddStep(const SampleKey& key, const Frame& frame, const CodeFrame& code, AddressKey cached_as);
  void FindSteps(std::span<SampleBatch::Item> samples, const Frame*& frames);
  void CountSample(std::span<StackStep> steps, uint64_t period);

  const HistogramOptions& options_;
  const bool needs_symbols_;
  EntryTable entries_;
  StackTable stacks_;
  AddressCache<StackStep> known_steps_;
  std::vector<StackStep> steps_;
  std::vector<Miss> misses_;
  uint64_t samples_counted_ = 0;
};

}  // namespace perfrig
