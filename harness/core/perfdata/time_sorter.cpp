#include "harness/core/perfdata/time_sorter.h"

#include <algorithm>

namespace perfrig {
namespace {

// Which CPU sampled next is as good as random, so this selects where std::merge would branch.
void Merge(const RecordKey* left, const RecordKey* middle, const RecordKey* end, RecordKey* out) {
  const RecordKey* right = middle;
  while (left != middle && right != end) {
    const bool from_right = right->time < left->time;
    *out++ = *(from_right ? right : left);
    right += static_cast<int>(from_right);
    left += static_cast<int>(!from_right);
  }
  std::copy(right, end, std::copy(left, middle, out));
}

}  // namespace

uint64_t TimeSorter::newest() const {
  uint64_t newest = last_time_;
  for (const size_t end : run_ends_) newest = std::max(newest, keys_[end - 1].time);
  return newest;
}

void TimeSorter::MergeRuns() {
  run_ends_.push_back(keys_.size());
  while (run_ends_.size() > 1) {
    merged_.resize(keys_.size());
    size_t runs = 0;
    for (size_t i = 0, begin = 0; i < run_ends_.size(); i += 2) {
      const size_t end = run_ends_[std::min(i + 1, run_ends_.size() - 1)];
      Merge(keys_.data() + begin, keys_.data() + run_ends_[i], keys_.data() + end,
            merged_.data() + begin);
      run_ends_[runs++] = begin = end;
    }
    run_ends_.resize(runs);
    keys_.swap(merged_);
  }
  run_ends_.clear();
}

void TimeSorter::Release(uint64_t limit, std::vector<RecordKey>& out) {
  MergeRuns();
  const auto kept = std::partition_point(keys_.begin(), keys_.end(),
                                         [&](const RecordKey& key) { return key.time <= limit; });
  out.insert(out.end(), keys_.begin(), kept);
  keys_.erase(keys_.begin(), kept);
  last_time_ = keys_.empty() ? 0 : keys_.back().time;
}

}  // namespace perfrig
