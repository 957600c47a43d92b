// The memory that records lie in until they have been handed out.
//
// A scanner *retires* a chunk, or a stretch of a mapped file, once it has passed it. The reader
// then *seals* it with the newest time that is waiting to be sorted. When records up to that time
// have been handed out, the chunk is used again, or the pages leave the resident set.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "harness/core/base/bytes.h"

namespace perfrig {

class RecordMemory {
 public:
  static constexpr size_t kChunkSize = size_t{512} << 10;
  using Chunk = std::unique_ptr<std::byte[]>;

  Chunk Take();
  void Retire(Chunk chunk) { unsealed_.push_back({std::move(chunk)}); }
  // Whole pages of a mapped file.
  void Retire(Bytes pages) { unsealed_.push_back({nullptr, pages}); }

  bool needs_seal() const { return !unsealed_.empty(); }
  void Seal(uint64_t newest_time);
  void Reclaim(uint64_t handed_out_time);

 private:
  struct Retired {
    Chunk chunk;
    Bytes pages;
    uint64_t newest_time = 0;
  };

  std::vector<Retired> unsealed_;
  std::deque<Retired> sealed_;
  std::vector<Chunk> free_;
};

// Input that arrives in pieces, kept so that every record is contiguous and none ever moves.
class StreamBuffer {
 public:
  // Where the next bytes go. `unread`, the end of what was committed, may move to make room.
  std::span<std::byte> Space(Bytes& unread, RecordMemory& memory);
  // Adds the first `size` bytes of the space to `unread`.
  void Commit(Bytes& unread, size_t size);

 private:
  RecordMemory::Chunk chunk_;
  size_t used_ = RecordMemory::kChunkSize;
};

}  // namespace perfrig
