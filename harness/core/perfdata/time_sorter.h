// Puts records in time order, a batch at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace perfrig {

// All that a reader keeps of a record between finding it and handing it out.
struct RecordKey {
  uint64_t time;
  const std::byte* record;
  uint64_t offset : 48;
  uint64_t event : 16;
};

// A stable sort that merges the ascending runs which it is given: one for each ring that the
// recorder drained.
class TimeSorter {
 public:
  size_t size() const { return keys_.size(); }
  // The latest time among the keys that are held.
  uint64_t newest() const;

  void Add(const RecordKey& key) {
    if (key.time < last_time_) [[unlikely]]
      run_ends_.push_back(keys_.size());
    last_time_ = key.time;
    // Unlike push_back(), this is inlined, and stores the fields without a detour by the stack.
    keys_.emplace_back() = key;
  }

  // Moves the keys whose time is at most `limit` to the end of `out`, in order.
  void Release(uint64_t limit, std::vector<RecordKey>& out);

 private:
  void MergeRuns();

  std::vector<RecordKey> keys_;
  std::vector<RecordKey> merged_;
  std::vector<size_t> run_ends_;  // Of every run but the last.
  uint64_t last_time_ = 0;
};

}  // namespace perfrig
