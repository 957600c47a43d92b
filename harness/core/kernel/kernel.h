// The one seam between perfrig and a perf_event kernel, at the level of system calls.
#pragma once

#include <poll.h>

#include <span>

#include "harness/core/abi/attr.h"
#include "harness/core/base/system_files.h"

namespace perfrig {

// An event's file descriptor, which means something only to the Kernel that opened it.
enum class EventFd : int { kNone = -1 };

// perf_event_open's last argument.
enum class OpenFlag : unsigned long {
  kNoGroup = 1 << 0,
  kOutput = 1 << 1,
  kCgroup = 1 << 2,  // `tid` is a descriptor of a cgroup's folder.
  kCloseOnExec = 1 << 3,
};
template <>
inline constexpr bool kIsFlagBit<OpenFlag> = true;

inline constexpr Tid kCallingThread{0};

// The arguments of perf_event_open that follow the attr.
struct OpenArguments {
  Tid tid = kCallingThread;  // Tid::kNone: every task.
  Cpu cpu = Cpu::kNone;      // Cpu::kNone: any CPU.
  EventFd group = EventFd::kNone;
  Flags<OpenFlag> flags = OpenFlag::kCloseOnExec;

  bool operator==(const OpenArguments&) const = default;
};

// The arguments of mmap that matter to an event.
struct MapArguments {
  size_t size = 0;
  bool writable = true;  // A read-only ring has no tail, so the kernel overwrites it.
  bool shared = true;
  uint64_t offset = 0;

  bool operator==(const MapArguments&) const = default;
};

// Each method is one system call, never retried. An error has the errno in `error_number`.
class Kernel : public SystemFiles {
 public:
  // `attr` points at attr->size bytes. On E2BIG the kernel puts its own size there.
  virtual Result<EventFd> Open(Attr* attr, const OpenArguments& arguments) = 0;
  virtual Result<void> Close(EventFd fd) = 0;

  // `request` is a PERF_EVENT_IOC_ number; `argument` is a number or an address, as it requires.
  virtual Result<int> Ioctl(EventFd fd, unsigned long request, uintptr_t argument) = 0;
  virtual Result<size_t> Read(EventFd fd, std::span<std::byte> into) = 0;

  virtual Result<std::span<std::byte>> Map(EventFd fd, const MapArguments& arguments) = 0;
  virtual Result<void> Unmap(std::span<std::byte> mapping) = 0;

  // The number of entries with `revents` set. A negative timeout waits for ever.
  virtual Result<int> Poll(std::span<pollfd> fds, int timeout_milliseconds) = 0;

  // For overflow signals (F_SETFL, F_SETSIG, F_SETOWN) and the descriptor's flags.
  virtual Result<int> Fcntl(EventFd fd, int command, uintptr_t argument) = 0;
  // PR_TASK_PERF_EVENTS_ENABLE or PR_TASK_PERF_EVENTS_DISABLE.
  virtual Result<void> Prctl(int option) = 0;
};

}  // namespace perfrig
