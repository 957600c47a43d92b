#include "fakes/preload/client.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "fakes/preload/exchange.h"

namespace perfrig::preload {
namespace {

constexpr int kLongestIdleWait = 2;  // Milliseconds.

// The address of each ring, by the number that the server gave it.
std::array<std::atomic<void*>, 4096> rings;
std::atomic<size_t> rings_end;

// Zero if it is no event.
uint64_t EventOf(int fd) {
  const int errno_before = errno;
  struct stat status {};
  const bool event = fd >= 0 && fstat(fd, &status) == 0 && status.st_mode == kEventMode;
  errno = errno_before;
  return event ? status.st_ino : 0;
}

uint64_t OptionalEvent(int fd) {
  if (fd == -1) return 0;
  const uint64_t event = EventOf(fd);
  return event != 0 ? event : kBadEvent;
}

uint64_t Word(auto value) { return static_cast<uint64_t>(value); }
uint64_t Word(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// How much of the attr to send. A bad pointer is left for the system to report as EFAULT.
uint32_t AttrSize(const void* attr) {
  uint32_t size = 0;
  const iovec to{&size, sizeof size};
  const iovec from{
      const_cast<char*>(static_cast<const char*>(attr)) + offsetof(perf_event_attr, size),
      sizeof size};
  if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno != EFAULT) {
    memcpy(&size, from.iov_base, sizeof size);
  }
  return size > PERF_ATTR_SIZE_VER0 && size <= kLargestAttr ? size : PERF_ATTR_SIZE_VER0;
}

}  // namespace

bool IsActive() { return *SocketName() != '\0'; }
bool IsEvent(int fd) { return EventOf(fd) != 0; }

bool Start(const Landmarks& landmarks) {
  RootFolder();
  return Exchange{{Call::kStart}, &landmarks, sizeof landmarks}.Run() > 0;
}

void Exit() { Exchange{{Call::kExit}}.Run(); }

void Work(uint64_t nanoseconds, const void* caller) {
  Exchange{{.call = Call::kWork, .arguments = {nanoseconds}, .caller = Word(caller)}}.Run();
}

int Open(void* attr, pid_t tid, int cpu, int group, unsigned long flags) {
  // On E2BIG the kernel writes its own size into the attr.
  Exchange exchange{.request = {.call = Call::kOpen,
                                .event = OptionalEvent(group),
                                .arguments = {Word(tid), Word(cpu), flags},
                                .room = sizeof(uint32_t)},
                    .data = attr,
                    .data_size = AttrSize(attr),
                    .into = static_cast<char*>(attr) + offsetof(perf_event_attr, size)};
  if (exchange.Run() < 0) return -1;
  // The connection had the lowest free number, which is the event's by right.
  const bool close_on_exec = (flags & PERF_FLAG_FD_CLOEXEC) != 0;
  const int fd = fcntl(exchange.descriptor, close_on_exec ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
  close(exchange.descriptor);
  return fd;
}

ssize_t Read(int fd, void* into, size_t size, const void* caller) {
  const auto room = static_cast<uint32_t>(std::min<size_t>(size, kLargestData));
  return Exchange{.request = {Call::kRead, 0, EventOf(fd), {}, Word(caller), room}, .into = into}
      .Run();
}

int Ioctl(int fd, unsigned long request, uintptr_t argument, const void* caller) {
  Exchange exchange{{Call::kIoctl, 0, EventOf(fd), {request, argument}, Word(caller)}};
  void* pointer = reinterpret_cast<void*>(argument);
  exchange.data = exchange.into = pointer;
  if (request == PERF_EVENT_IOC_SET_OUTPUT) {
    exchange.request.arguments[1] = OptionalEvent(static_cast<int>(argument));
  } else if (request == PERF_EVENT_IOC_ID) {
    exchange.request.room = sizeof(uint64_t);
  } else if (request == PERF_EVENT_IOC_PERIOD) {
    exchange.data_size = sizeof(uint64_t);
  } else if (request == PERF_EVENT_IOC_SET_FILTER && pointer != nullptr) {
    exchange.data_size = strnlen(static_cast<const char*>(pointer), kLargestAttr - 1);
  } else if (request == PERF_EVENT_IOC_MODIFY_ATTRIBUTES) {
    exchange.data_size = AttrSize(pointer);
  }
  return static_cast<int>(exchange.Run());
}

void* Map(void* address, size_t size, int protection, int flags, int fd, off_t offset) {
  Exchange exchange{
      {Call::kMap, 0, EventOf(fd), {size, Word(protection), Word(flags), Word(offset)}}};
  const int64_t number = exchange.Run();
  if (number < 0) return MAP_FAILED;
  void* ring = mmap(address, size, protection, flags, exchange.descriptor, 0);
  close(exchange.descriptor);
  if (ring == MAP_FAILED || Word(number) >= rings.size()) return ring;
  madvise(ring, size, MADV_DONTFORK);
  rings[number] = ring;
  for (size_t end = rings_end;
       end <= Word(number) && !rings_end.compare_exchange_weak(end, number + 1);) {
  }
  return ring;
}

void ForgetRing(void* address) {
  for (size_t number = 0; address != nullptr && number < rings_end; ++number) {
    void* expected = address;
    if (rings[number].compare_exchange_strong(expected, nullptr)) {
      Exchange{{.call = Call::kUnmap, .arguments = {number}}}.Run();
    }
  }
}

bool IsEventCommand(int command) {
  return command == F_GETFL || command == F_SETFL || command == F_SETSIG || command == F_SETOWN ||
         command == F_SETOWN_EX;
}

int Fcntl(int fd, int command, uintptr_t argument) {
  if (command == F_SETOWN_EX) {
    command = F_SETOWN;
    argument = reinterpret_cast<const f_owner_ex*>(argument)->pid;
  }
  return static_cast<int>(
      Exchange{{Call::kFcntl, 0, EventOf(fd), {Word(command), argument, Word(fd)}}}.Run());
}

int Prctl(int option, const void* caller) {
  return static_cast<int>(Exchange{{Call::kPrctl, 0, 0, {Word(option)}, Word(caller)}}.Run());
}

int PollTimeout(const pollfd* fds, nfds_t count, int milliseconds) {
  const bool idle =
      milliseconds > kLongestIdleWait && count > 0 &&
      std::all_of(fds, fds + count, [](const pollfd& entry) { return IsEvent(entry.fd); });
  return idle ? kLongestIdleWait : milliseconds;
}

void AfterPoll(const pollfd* fds, nfds_t count) {
  const int errno_before = errno;
  for (const pollfd* entry = fds; entry != fds + count; ++entry) {
    if ((entry->revents & POLLIN) == 0 || !IsEvent(entry->fd)) continue;
    std::array<char, 256> wakeups{};
    const iovec into{wakeups.data(), wakeups.size()};
    while (readv(entry->fd, &into, 1) == static_cast<ssize_t>(wakeups.size())) {
    }
  }
  errno = errno_before;
}

}  // namespace perfrig::preload
