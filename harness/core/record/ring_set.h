// The rings of a recording: one for each CPU and direction, which all events there share.
#pragma once

#include <functional>

#include "harness/core/record/event_set.h"
#include "harness/core/record/ring_buffer.h"

namespace perfrig {

class RingSet {
 public:
  // Gets whole records. The bytes are gone after the call.
  using Sink = std::function<Result<void>(Bytes records)>;

  // `events` must outlive the set. An error keeps mmap's errno.
  static Result<RingSet> Map(Kernel& kernel, const EventSet& events, size_t pages);

  // Sleeps until a ring reaches its watermark, `wake_fd` is readable, or the time is up.
  Result<void> Wait(int wake_fd, int timeout_milliseconds);
  // Whether every observed task has ended.
  bool hung_up() const;

  Result<void> DrainForward(const Sink& sink);
  // The oldest record first. Disable the events first.
  Result<void> DrainBackward(const Sink& sink) const;

 private:
  struct Ring {
    RingBuffer buffer;
    bool backward = false;
    // Any of a ring's events wakes its reader, so only the last is polled, until it hangs up.
    std::vector<EventFd> live;
  };

  explicit RingSet(Kernel& kernel) : kernel_(&kernel) {}

  Result<void> Deliver(const std::array<Bytes, 2>& parts, const Sink& sink);

  Kernel* kernel_;
  std::vector<Ring> rings_;
  std::vector<std::byte> wrapped_;
};

}  // namespace perfrig
