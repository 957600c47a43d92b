#include "harness/core/record/opened_event.h"

#include <linux/perf_event.h>

#include <algorithm>

namespace perfrig {
namespace {

// The kernel refuses to build a group whose reading would be longer.
constexpr size_t kLongestReading = 16 << 10;

uintptr_t AddressOf(const void* object) { return reinterpret_cast<uintptr_t>(object); }

}  // namespace

Result<OpenedEvent> OpenedEvent::Open(Kernel& kernel, Attr attr, const OpenArguments& arguments) {
  return OpenedEvent(kernel, PERFRIG_TRY(kernel.Open(&attr, arguments)), attr);
}

OpenedEvent& OpenedEvent::operator=(OpenedEvent&& other) noexcept {
  std::swap(kernel_, other.kernel_);
  std::swap(fd_, other.fd_);
  std::swap(attr_, other.attr_);
  return *this;
}

void OpenedEvent::Close() {
  if (fd_ != EventFd::kNone) std::ignore = kernel_->Close(std::exchange(fd_, EventFd::kNone));
}

Result<int> OpenedEvent::Ioctl(unsigned long request, uintptr_t argument) const {
  return kernel_->Ioctl(fd_, request, argument);
}

Result<void> OpenedEvent::Control(unsigned long request, uintptr_t argument) const {
  PERFRIG_TRY(Ioctl(request, argument));
  return {};
}

Result<void> OpenedEvent::Enable(IoctlScope scope) const {
  return Control(PERF_EVENT_IOC_ENABLE, Raw(scope));
}

Result<void> OpenedEvent::Disable(IoctlScope scope) const {
  return Control(PERF_EVENT_IOC_DISABLE, Raw(scope));
}

Result<void> OpenedEvent::Reset(IoctlScope scope) const {
  return Control(PERF_EVENT_IOC_RESET, Raw(scope));
}

Result<void> OpenedEvent::Refresh(int overflows) const {
  return Control(PERF_EVENT_IOC_REFRESH, overflows);
}

Result<void> OpenedEvent::SetPeriod(uint64_t period) const {
  return Control(PERF_EVENT_IOC_PERIOD, AddressOf(&period));
}

Result<void> OpenedEvent::SetOutput(EventFd owner) const {
  return Control(PERF_EVENT_IOC_SET_OUTPUT, Raw(owner));
}

Result<void> OpenedEvent::PauseOutput(bool paused) const {
  return Control(PERF_EVENT_IOC_PAUSE_OUTPUT, paused);
}

Result<void> OpenedEvent::SetFilter(const std::string& filter) const {
  return Control(PERF_EVENT_IOC_SET_FILTER, AddressOf(filter.c_str()));
}

Result<void> OpenedEvent::ModifyAttributes(Attr attr) const {
  return Control(PERF_EVENT_IOC_MODIFY_ATTRIBUTES, AddressOf(&attr));
}

Result<EventId> OpenedEvent::Id() const {
  EventId id{};
  PERFRIG_TRY(Ioctl(PERF_EVENT_IOC_ID, AddressOf(&id)));
  return id;
}

Result<CounterReading> OpenedEvent::Read() const {
  std::array<std::byte, kLongestReading> buffer;
  const size_t size = PERFRIG_TRY(kernel_->Read(fd_, buffer));
  if (size == 0) return Fail("read: end of file, so the event is in the error state");
  return DecodeCounterReading(attr_.read_format, Bytes(buffer).first(size));
}

Result<uint64_t> OpenedEvent::Count() const {
  const CounterReading reading = PERFRIG_TRY(Read());
  if (reading.values.empty()) return Fail("read: a group with no members");
  return reading.values.front().value;
}

Result<int> OpenedEvent::Poll(int timeout_milliseconds) const {
  pollfd entry{.fd = Raw(fd_), .events = POLLIN};
  PERFRIG_TRY(kernel_->Poll({&entry, 1}, timeout_milliseconds));
  return entry.revents;
}

uint64_t ScaledCount(uint64_t value, uint64_t time_enabled, uint64_t time_running) {
  if (time_running == 0) return 0;
  if (time_running >= time_enabled) return value;
  const auto scaled = static_cast<unsigned __int128>(value) * time_enabled / time_running;
  return std::min<unsigned __int128>(scaled, UINT64_MAX);
}

}  // namespace perfrig
