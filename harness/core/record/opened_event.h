// One event that a kernel has opened.
#pragma once

#include <string>
#include <utility>

#include "harness/core/abi/counter_reading.h"
#include "harness/core/kernel/kernel.h"

namespace perfrig {

// The argument of the enable, disable and reset ioctls.
enum class IoctlScope : uint8_t { kEvent = 0, kGroup = 1 };

// Each method is one system call: nothing is retried or adjusted, and an error keeps its errno.
// The kernel must outlive the event.
class OpenedEvent {
 public:
  // attr.size is at most sizeof(Attr). For a longer attr, call the kernel and adopt the result.
  static Result<OpenedEvent> Open(Kernel& kernel, Attr attr, const OpenArguments& arguments = {});

  OpenedEvent(Kernel& kernel, EventFd fd, const Attr& attr)
      : kernel_(&kernel), fd_(fd), attr_(attr) {}
  OpenedEvent(OpenedEvent&& other) noexcept
      : kernel_(other.kernel_), fd_(std::exchange(other.fd_, EventFd::kNone)), attr_(other.attr_) {}
  OpenedEvent& operator=(OpenedEvent&& other) noexcept;
  ~OpenedEvent() { Close(); }

  Kernel& kernel() const { return *kernel_; }
  EventFd fd() const { return fd_; }
  // As it was opened.
  const Attr& attr() const { return attr_; }

  void Close();

  Result<int> Ioctl(unsigned long request, uintptr_t argument = 0) const;
  Result<void> Enable(IoctlScope scope = IoctlScope::kEvent) const;
  Result<void> Disable(IoctlScope scope = IoctlScope::kEvent) const;
  Result<void> Reset(IoctlScope scope = IoctlScope::kEvent) const;
  // Enables the event for this many more overflows.
  Result<void> Refresh(int overflows) const;
  Result<void> SetPeriod(uint64_t period) const;
  // Sends the records to another event's ring; EventFd::kNone stops that.
  Result<void> SetOutput(EventFd owner) const;
  Result<void> PauseOutput(bool paused) const;
  Result<void> SetFilter(const std::string& filter) const;
  Result<void> ModifyAttributes(Attr attr) const;
  Result<EventId> Id() const;

  // In the attr's read format. A pinned event that lost its counter gives an error with errno 0.
  Result<CounterReading> Read() const;
  // The value of this event, or with ReadField::kGroup of its leader. It is not scaled.
  Result<uint64_t> Count() const;

  // The `revents` that poll(2) gives when asked for POLLIN.
  Result<int> Poll(int timeout_milliseconds = 0) const;

 private:
  Result<void> Control(unsigned long request, uintptr_t argument) const;

  Kernel* kernel_;
  EventFd fd_;
  Attr attr_;
};

// What a multiplexed counter would have read had it run all the time. Zero if it never ran.
uint64_t ScaledCount(uint64_t value, uint64_t time_enabled, uint64_t time_running);

inline uint64_t ScaledCount(const CounterReading& reading, size_t member = 0) {
  return ScaledCount(reading.values[member].value, reading.time_enabled, reading.time_running);
}

}  // namespace perfrig
