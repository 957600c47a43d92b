// The kernel's side of a ring buffer. It lives in a memfd, so another process can map it too.
#pragma once

#include <linux/perf_event.h>

#include <memory>

#include "fakes/kernel/faults.h"
#include "harness/core/base/file_descriptor.h"

namespace perfrig {

class MockRing {
 public:
  struct Options {
    size_t size = 0;         // The user page and the data pages.
    bool overwrite = false;  // The reader has no tail.
    uint64_t watermark = 0;  // Zero: half of the data.
  };

  static Result<std::shared_ptr<MockRing>> Create(const Options& options, const Faults& faults);
  MockRing(FileDescriptor memory, std::span<std::byte> view, const Options& options,
           const Faults& faults);
  MockRing(const MockRing&) = delete;
  ~MockRing();

  // A mapping for a reader, who ends it with munmap.
  Result<std::span<std::byte>> Map(bool writable) const;
  int descriptor() const { return memory_.get(); }
  size_t size() const { return view_.size(); }
  bool has_data() const { return !data_.empty(); }
  perf_event_mmap_page& page() { return *reinterpret_cast<perf_event_mmap_page*>(view_.data()); }

  void Pause(bool paused) { paused_ = paused; }
  // Whether `size` more bytes can be written now.
  bool Accepts(size_t size, bool backward);
  // Both return whether the reader is now due a wake-up.
  bool Write(Bytes records, bool backward);
  bool CountSample(uint32_t samples_per_wakeup);

  uint64_t unreported_loss = 0;  // Records dropped since the last LOST record.
  bool readable = false;         // Set by a wake-up and cleared by poll.
  int mappings = 0;

 private:
  FileDescriptor memory_;
  std::span<std::byte> view_;
  std::span<std::byte> data_;
  Faults faults_;
  bool overwrite_;
  bool paused_ = false;
  uint64_t watermark_;
  uint64_t head_ = 0;
  uint64_t woken_at_ = 0;
  uint32_t samples_ = 0;
};

}  // namespace perfrig
