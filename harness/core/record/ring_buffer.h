// An event's mapping: the user page, and the ring of records after it.
//
//   forward ring                              backward ring (attr.write_backward)
//   +------+==============+--------+          +--------+=====================+
//   | free | old      new |  free  |          | older  | newest        older |
//   +------+==============+--------+          +--------+=====================+
//          ^ tail         ^ head -->                <-- ^ head
//
// Head and tail only ever move one way, and count modulo the size. A record may wrap.
#pragma once

#include <linux/perf_event.h>

#include <array>
#include <vector>

#include "harness/core/abi/record_view.h"
#include "harness/core/record/opened_event.h"

namespace perfrig {

size_t PageSize();

// How much of `bytes`, from the start, is whole records.
size_t WholeRecordsSize(Bytes bytes);

// Whole records, copied out of a ring.
class RingRecords {
 public:
  // An error gives the offset of a record whose size is impossible.
  static Result<RingRecords> Split(std::vector<std::byte> bytes);

  RingRecords() = default;
  RingRecords(RingRecords&&) = default;
  RingRecords& operator=(RingRecords&&) = default;

  Bytes bytes() const { return bytes_; }
  size_t size() const { return views_.size(); }
  bool empty() const { return views_.empty(); }
  const RecordView& operator[](size_t index) const { return views_[index]; }
  auto begin() const { return views_.begin(); }
  auto end() const { return views_.end(); }

 private:
  std::vector<std::byte> bytes_;
  std::vector<RecordView> views_;
};

class RingBuffer {
 public:
  enum class Mode : uint8_t {
    kKeep,       // Mapped writable: the kernel drops new records when the ring is full.
    kOverwrite,  // Mapped read-only: it writes over the oldest.
  };

  // With no data pages, only the user page is mapped. The event may be closed first.
  static Result<RingBuffer> Map(const OpenedEvent& event, size_t data_pages,
                                Mode mode = Mode::kKeep);

  RingBuffer(RingBuffer&& other) noexcept
      : kernel_(other.kernel_), mapping_(std::exchange(other.mapping_, {})) {}
  RingBuffer& operator=(RingBuffer&& other) noexcept;
  ~RingBuffer();

  // The kernel changes it at any time: see `lock`.
  perf_event_mmap_page& page() const {
    return *reinterpret_cast<perf_event_mmap_page*>(mapping_.data());
  }
  Bytes data() const { return mapping_.subspan(PageSize()); }

  uint64_t head() const;
  uint64_t tail() const { return page().data_tail; }

  // A forward ring's unread bytes, in place: the second part is empty unless they wrap.
  Result<std::array<Bytes, 2>> Unread() const;
  // Moves the tail, which lets the kernel reuse that many bytes.
  void Consume(uint64_t size);

  // A forward ring's unread records, the oldest first. Peek() leaves the tail where it is.
  Result<RingRecords> Peek() const;
  Result<RingRecords> Drain();

  // The records that a backward ring still holds whole, the newest first. Pause its output or
  // disable its events first. With `since`, an earlier head(), only those written after that.
  Result<RingRecords> ReadBackward(uint64_t since = 0) const;

 private:
  RingBuffer(Kernel& kernel, std::span<std::byte> mapping) : kernel_(&kernel), mapping_(mapping) {}

  std::array<Bytes, 2> Slice(uint64_t position, uint64_t size) const;

  Kernel* kernel_;
  std::span<std::byte> mapping_;
};

}  // namespace perfrig
