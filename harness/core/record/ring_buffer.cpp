#include "harness/core/record/ring_buffer.h"

#include <unistd.h>

#include <algorithm>

#include "harness/core/abi/framing.h"

namespace perfrig {
namespace {

std::vector<std::byte> Joined(const std::array<Bytes, 2>& parts) {
  std::vector<std::byte> bytes(parts[0].begin(), parts[0].end());
  bytes.insert(bytes.end(), parts[1].begin(), parts[1].end());
  return bytes;
}

}  // namespace

size_t PageSize() { return getpagesize(); }

size_t WholeRecordsSize(Bytes bytes) {
  Bytes rest = bytes;
  while (TakeRecord(rest)) continue;
  return bytes.size() - rest.size();
}

Result<RingRecords> RingRecords::Split(std::vector<std::byte> bytes) {
  RingRecords records;
  records.bytes_ = std::move(bytes);
  Bytes rest = records.bytes_;
  while (const std::optional<RecordView> view = TakeRecord(rest)) records.views_.push_back(*view);
  if (rest.empty()) return records;
  return FailAt(records.bytes_.size() - rest.size(), "ring: a record of {} bytes, where {} remain",
                ClaimedSize(rest), rest.size());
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
