// Finds the records of one file or pipe, in their stored order.
#pragma once

#include "harness/core/perfdata/metadata.h"
#include "harness/core/perfdata/record_memory.h"
#include "harness/core/perfdata/zstd_stream.h"

namespace perfrig {

// Where the records are: in memory, or still to be read from a descriptor.
struct RecordInput {
  Bytes bytes;
  bool mapped = false;  // The bytes are a mapped file's, so pages may be dropped.
  int fd = -1;
  uint64_t offset = 0;  // Of the first record.
  // What it means if the input ends, even between records; its offset is set then.
  std::optional<Damage> cut;
  bool sized = false;  // A header gave the size, so a partial record at the end is misframed.
};

class RecordScanner {
 public:
  RecordScanner(RecordInput input, ByteOrder order, RecordMemory& memory);

  // The next whole record, or null at the end. Its bytes last until `memory` reclaims them. The
  // records inside a compressed one follow it, and an AUXTRACE record's payload is stepped over.
  const std::byte* Next() {
    if (window_.size() >= sizeof(RecordHeader)) [[likely]] {
      const RecordHeader header = RecordHeader::At(window_.data(), order_);
      if (IsKernelRecord(header.type) && header.size >= sizeof header &&
          header.size <= window_.size()) [[likely]] {
        // Each size says where the next is, so the processor cannot read ahead by itself.
        for (const int lines : {0, 1})
          __builtin_prefetch(window_.data() + kRecordsAhead * header.size + 64 * lines);
        return Take(header.size);
      }
    }
    return NextSlowly();
  }

  // Of the record that Next() gave.
  uint64_t offset() const { return offset_; }
  // The payload of the TRACING_DATA record that Next() gave.
  std::string TakePayload() { return std::move(payload_); }
  // After the end: why it came early, if it did.
  const std::optional<Damage>& damage() const { return damage_; }

 private:
  static constexpr size_t kRecordsAhead = 32;

  const std::byte* Take(size_t size) {
    const std::byte* record = window_.data();
    if (!expanding_) offset_ = window_end_ - window_.size();
    window_ = window_.subspan(size);
    return record;
  }

  const std::byte* NextSlowly();
  bool Unwrap(const RecordView& record);
  bool StartExpanding(const RecordView& record);
  bool PassPayload(uint64_t size, std::string* copy);
  bool Extend();
  bool ExtendExpanded();
  bool ExtendInput();
  void End();
  bool Stop(Damage::Kind kind, std::string message, uint64_t offset);

  RecordInput input_;
  ByteOrder order_;
  RecordMemory& memory_;
  // The unread bytes at hand: the input's, or while expanding those that came out of zstd.
  Bytes window_;
  Bytes other_window_;
  bool expanding_ = false;
  uint64_t window_end_;  // The offset where the input's window ends.
  uint64_t offset_ = 0;
  const std::byte* resident_;  // Mapped pages before this are retired.
  StreamBuffer read_;
  StreamBuffer expanded_;
  std::optional<Decompressor> decompressor_;
  std::string payload_;
  bool ended_ = false;
  std::optional<Damage> damage_;
};

}  // namespace perfrig
