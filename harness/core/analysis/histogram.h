// The samples of one event, summed by sort key. Use it in this order: Add(), Collapse(), Sort().
// It can be read and printed at every stage.
#pragma once

#include "harness/core/analysis/call_graph.h"
#include "harness/core/analysis/histogram_entry.h"
#include "harness/core/analysis/sample_filter.h"

namespace perfrig {

class Worker;

// Which end of its stacks a call graph starts from.
enum class CallOrder : uint8_t { kCallee, kCaller };

struct HistogramOptions {
  SortKeys keys;
  SampleFilter filter;     // Only what it selects by: its scope is the caller's business.
  bool children = false;   // Also count each sample for every caller on its stack.
  bool by_weight = false;  // Take a sample's weight for its period.
  std::optional<CallOrder> call_graphs;
  StackOptions stacks;
};

class Histogram {
 public:
  // The machine and the worker must outlive it. With a worker, symbols are looked up on its thread:
  // until Collapse(), nothing but histograms that share it may read the machine's symbols.
  Histogram(Machine& machine, HistogramOptions options, Worker* worker = nullptr);
  Histogram(Histogram&&) noexcept;
  ~Histogram();

  // Resolves the sample on the machine as it is now. `trace` is for that sort key.
  void Add(const ThreadSample& sampled, std::string_view trace = {});
  // Merges the entries that have become equal: a thread's first name also goes to its earlier
  // samples, and other threads may have that name.
  void Collapse();
  // By period with children, then by own period, then by the keys.
  void Sort();

  const SortKeys& keys() const;
  // In order of arrival until Sort(). They last until the next Add().
  std::span<const HistogramEntry> Entries() const;
  CallWeight total() const;     // Of all samples.
  CallWeight selected() const;  // Of those that passed the filter.

  // After Sort(): for each of the first entries, down to `least_period`, the stacks that make up
  // its call graph.
  std::vector<std::vector<CallPath>> CallPaths(uint64_t least_period) const;
  std::span<const CodeFrame> call_frames() const;

  // A line for each entry: "[CHILDREN ]SELF SAMPLES KEY...".
  std::string ToString() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// The entries of several histograms that have one key.
struct LinkedEntries {
  std::vector<const HistogramEntry*> entries;  // By histogram. Null where it has none.
};

// The histograms are collapsed and have the same sort keys; their machines may differ. The first's
// entries keep their order, and then come those that it lacks.
std::vector<LinkedEntries> LinkHistograms(std::span<const Histogram* const> histograms);

}  // namespace perfrig
