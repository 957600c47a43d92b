#include "harness/core/perfdata/record_memory.h"

#include <sys/mman.h>

#include <algorithm>

namespace perfrig {

RecordMemory::Chunk RecordMemory::Take() {
  if (free_.empty()) return std::make_unique_for_overwrite<std::byte[]>(kChunkSize);
  Chunk chunk = std::move(free_.back());
  free_.pop_back();
  return chunk;
}

void RecordMemory::Seal(uint64_t newest_time) {
  for (Retired& retired : unsealed_) {
    retired.newest_time = newest_time;
    sealed_.push_back(std::move(retired));
  }
  unsealed_.clear();
}

void RecordMemory::Reclaim(uint64_t handed_out_time) {
  for (; !sealed_.empty() && sealed_.front().newest_time <= handed_out_time; sealed_.pop_front()) {
    Retired& retired = sealed_.front();
    if (retired.chunk) {
      free_.push_back(std::move(retired.chunk));
    } else {
      madvise(const_cast<std::byte*>(retired.pages.data()), retired.pages.size(), MADV_DONTNEED);
    }
  }
}

std::span<std::byte> StreamBuffer::Space(Bytes& unread, RecordMemory& memory) {
  if (used_ == RecordMemory::kChunkSize) {
    RecordMemory::Chunk next = memory.Take();
    std::copy(unread.begin(), unread.end(), next.get());
    used_ = unread.size();
    unread = {next.get(), used_};
    if (chunk_) memory.Retire(std::move(chunk_));
    chunk_ = std::move(next);
  }
  return {chunk_.get() + used_, RecordMemory::kChunkSize - used_};
}

void StreamBuffer::Commit(Bytes& unread, size_t size) {
  unread = {chunk_.get() + used_ - unread.size(), unread.size() + size};
  used_ += size;
}

}  // namespace perfrig
