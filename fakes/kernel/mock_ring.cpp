#include "fakes/kernel/mock_ring.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace perfrig {
namespace {

Result<std::span<std::byte>> MapShared(int fd, size_t size, bool writable) {
  void* start = mmap(nullptr, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, 0);
  if (start == MAP_FAILED) return FailErrno("mmap");
  return std::span(static_cast<std::byte*>(start), size);
}

}  // namespace

Result<std::shared_ptr<MockRing>> MockRing::Create(const Options& options, const Faults& faults) {
  FileDescriptor memory(memfd_create("perfrig-ring", MFD_CLOEXEC));
  if (!memory.valid() || ftruncate(memory.get(), static_cast<off_t>(options.size)) != 0) {
    return FailErrno("the ring's memory");
  }
  const auto view = PERFRIG_TRY(MapShared(memory.get(), options.size, true));
  return std::make_shared<MockRing>(std::move(memory), view, options, faults);
}

MockRing::MockRing(FileDescriptor memory, std::span<std::byte> view, const Options& options,
                   const Faults& faults)
    : memory_(std::move(memory)),
      view_(view),
      data_(view.subspan(getpagesize())),
      faults_(faults),
      overwrite_(options.overwrite || faults.Has("full-ring-overwritten")),
      watermark_(options.watermark == 0 ? data_.size() / 2
                                        : std::min<uint64_t>(options.watermark, data_.size())) {
  page().cap_bit0_is_deprecated = 1;
  page().size = offsetof(perf_event_mmap_page, __reserved);
  page().data_offset = getpagesize();
  page().data_size = data_.size();
}

MockRing::~MockRing() { munmap(view_.data(), view_.size()); }

Result<std::span<std::byte>> MockRing::Map(bool writable) const {
  return MapShared(memory_.get(), view_.size(), writable);
}

bool MockRing::Accepts(size_t size, bool backward) {
  if (paused_ && !faults_.Has("pause-ignored")) return false;
  if (overwrite_) return size <= data_.size();
  const uint64_t tail = std::atomic_ref(page().data_tail).load(std::memory_order_acquire);
  const uint64_t used = backward ? tail - head_ : head_ - tail;
  // One byte stays free, to tell a full ring from an empty one.
  return size <= (~used & (data_.size() - 1));
}

bool MockRing::Write(Bytes records, bool backward) {
  const uint64_t start = backward ? head_ - records.size() : head_;
  const size_t offset = start % data_.size();
  const size_t before_end = std::min(records.size(), data_.size() - offset);
  std::copy_n(records.begin(), before_end, &data_[offset]);
  if (!faults_.Has("wrapped-record-torn")) {
    std::copy_n(records.data() + before_end, records.size() - before_end, data_.begin());
  }
  head_ = backward ? start : start + records.size();
  std::atomic_ref(page().data_head).store(head_, std::memory_order_release);

  const uint64_t written = backward ? 0 - head_ : head_;
  if (written - woken_at_ <= watermark_) return false;
  woken_at_ += watermark_;
  return true;
}

bool MockRing::CountSample(uint32_t samples_per_wakeup) {
  if (++samples_ < samples_per_wakeup + faults_.Has("wakeup-one-late")) return false;
  samples_ = 0;
  return true;
}

}  // namespace perfrig
