#include "harness/core/record/ring_buffer.h"

#include <unistd.h>

#include <algorithm>

namespace perfrig {
namespace {

std::vector<std::byte> Joined(const std::array<Bytes, 2>& parts) {
  std::vector<std::byte> bytes(parts[0].begin(), parts[0].end());
  bytes.insert(bytes.end(), parts[1].begin(), parts[1].end());
  return bytes;
}

// The size of the record at `offset`, or zero if not even its header is there.
size_t RecordSizeAt(Bytes bytes, size_t offset) {
  if (bytes.size() - offset < sizeof(RecordHeader)) return 0;
  return RecordHeader::At(&bytes[offset], ByteOrder::native).size;
}

}  // namespace

size_t PageSize() { return getpagesize(); }

size_t WholeRecordsSize(Bytes bytes) {
  for (size_t whole = 0;;) {
    const size_t size = RecordSizeAt(bytes, whole);
    if (size < sizeof(RecordHeader) || size > bytes.size() - whole) return whole;
    whole += size;
  }
}

Result<RingRecords> RingRecords::Split(std::vector<std::byte> bytes) {
  RingRecords records;
  records.bytes_ = std::move(bytes);
  const Bytes all = records.bytes_;
  for (size_t offset = 0, size = 0; offset < all.size(); offset += size) {
    size = RecordSizeAt(all, offset);
    if (size < sizeof(RecordHeader) || size > all.size() - offset) {
      return FailAt(offset, "ring: a record of {} bytes, where {} remain", size,
                    all.size() - offset);
    }
    records.views_.push_back(RecordView::Of(all.subspan(offset, size)));
  }
  return records;
}

Result<RingBuffer> RingBuffer::Map(const OpenedEvent& event, size_t data_pages, Mode mode) {
  const MapArguments arguments{.size = (1 + data_pages) * PageSize(),
                               .writable = mode == Mode::kKeep};
  return RingBuffer(event.kernel(), PERFRIG_TRY(event.kernel().Map(event.fd(), arguments)));
}

RingBuffer& RingBuffer::operator=(RingBuffer&& other) noexcept {
  std::swap(kernel_, other.kernel_);
  std::swap(mapping_, other.mapping_);
  return *this;
}

RingBuffer::~RingBuffer() {
  if (!mapping_.empty()) std::ignore = kernel_->Unmap(mapping_);
}

// The kernel publishes the head after the records, and reads the tail before it reuses space.
uint64_t RingBuffer::head() const { return __atomic_load_n(&page().data_head, __ATOMIC_ACQUIRE); }

void RingBuffer::Consume(uint64_t size) {
  __atomic_store_n(&page().data_tail, tail() + size, __ATOMIC_RELEASE);
}

std::array<Bytes, 2> RingBuffer::Slice(uint64_t position, uint64_t size) const {
  if (size == 0) return {};
  const Bytes to_the_end = data().subspan(position % data().size());
  const Bytes first = to_the_end.first(std::min<uint64_t>(size, to_the_end.size()));
  return {first, data().first(size - first.size())};
}

Result<std::array<Bytes, 2>> RingBuffer::Unread() const {
  const uint64_t size = head() - tail();
  if (size > data().size()) {
    return Fail("ring: the head is {} bytes past the tail, in a ring of {}", size, data().size());
  }
  return Slice(tail(), size);
}

Result<RingRecords> RingBuffer::Peek() const {
  return RingRecords::Split(Joined(PERFRIG_TRY(Unread())));
}

Result<RingRecords> RingBuffer::Drain() {
  RingRecords records = PERFRIG_TRY(Peek());
  Consume(records.bytes().size());
  return records;
}

Result<RingRecords> RingBuffer::ReadBackward(uint64_t since) const {
  const uint64_t newest = head();
  const uint64_t written = since - newest;
  std::vector<std::byte> bytes = Joined(Slice(newest, std::min<uint64_t>(written, data().size())));
  // The newest records may have run into the end of the oldest one.
  if (written > bytes.size()) bytes.resize(WholeRecordsSize(bytes));
  return RingRecords::Split(std::move(bytes));
}

}  // namespace perfrig
