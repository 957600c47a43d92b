// The libc functions through which a program uses events.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>

#include "fakes/preload/client.h"
#include "fakes/preload/library/next.h"

namespace perfrig::preload {
namespace {

// Like libc's own wrappers, this takes as many arguments as there can be.
template <size_t Count>
std::array<uintptr_t, Count> Words(va_list list) {
  std::array<uintptr_t, Count> words{};
  for (uintptr_t& word : words) word = va_arg(list, uintptr_t);
  return words;
}

#define PERFRIG_WORDS_AFTER(last, count)   \
  ({                                       \
    va_list list;                          \
    va_start(list, last);                  \
    const auto words = Words<count>(list); \
    va_end(list);                          \
    words;                                 \
  })

bool IsOnEvents(int option) {
  return option == PR_TASK_PERF_EVENTS_ENABLE || option == PR_TASK_PERF_EVENTS_DISABLE;
}

}  // namespace

PERFRIG_INTERPOSE(long, syscall, long number, ...) {
  const auto a = PERFRIG_WORDS_AFTER(number, 6);
  const int fd = static_cast<int>(a[0]);
  if (number == SYS_perf_event_open) {
    return Open(reinterpret_cast<void*>(a[0]), static_cast<pid_t>(a[1]), static_cast<int>(a[2]),
                static_cast<int>(a[3]), a[4]);
  }
  if (number == SYS_read && IsEvent(fd))
    return Read(fd, reinterpret_cast<void*>(a[1]), a[2], __builtin_return_address(0));
  if (number == SYS_ioctl && IsEvent(fd))
    return Ioctl(fd, static_cast<uint32_t>(a[1]), a[2], __builtin_return_address(0));
  if (number == SYS_bpf) {
    errno = EPERM;  // The host's programs are none of the mock's business.
    return -1;
  }
  return PERFRIG_NEXT(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

PERFRIG_INTERPOSE(ssize_t, read, int fd, void* into, size_t size) {
  return IsEvent(fd) ? Read(fd, into, size, __builtin_return_address(0))
                     : PERFRIG_NEXT(read)(fd, into, size);
}

PERFRIG_INTERPOSE(ssize_t, __read_chk, int fd, void* into, size_t size, size_t room) {
  return IsEvent(fd) && size <= room ? Read(fd, into, size, __builtin_return_address(0))
                                     : PERFRIG_NEXT(__read_chk)(fd, into, size, room);
}

PERFRIG_INTERPOSE(int, ioctl, int fd, unsigned long request, ...) {
  const uintptr_t argument = PERFRIG_WORDS_AFTER(request, 1)[0];
  return IsEvent(fd)
             ? Ioctl(fd, static_cast<uint32_t>(request), argument, __builtin_return_address(0))
             : PERFRIG_NEXT(ioctl)(fd, request, argument);
}

PERFRIG_INTERPOSE(int, prctl, int option, ...) {
  const auto a = PERFRIG_WORDS_AFTER(option, 4);
  return IsOnEvents(option) ? Prctl(option, __builtin_return_address(0))
                            : PERFRIG_NEXT(prctl)(option, a[0], a[1], a[2], a[3]);
}

#define PERFRIG_FCNTL(name)                                                                    \
  PERFRIG_INTERPOSE(int, name, int fd, int command, ...) {                                     \
    const uintptr_t argument = PERFRIG_WORDS_AFTER(command, 1)[0];                             \
    return IsEventCommand(command) && IsEvent(fd) ? Fcntl(fd, command, argument)               \
                                                  : PERFRIG_NEXT(name)(fd, command, argument); \
  }
PERFRIG_FCNTL(fcntl)
PERFRIG_FCNTL(fcntl64)

#define PERFRIG_MMAP(name)                                                                 \
  PERFRIG_INTERPOSE(void*, name, void* at, size_t size, int protection, int flags, int fd, \
                    off_t offset) {                                                        \
    const bool event = (flags & MAP_ANONYMOUS) == 0 && IsEvent(fd);                        \
    return (event ? Map : PERFRIG_NEXT(name))(at, size, protection, flags, fd, offset);    \
  }
PERFRIG_MMAP(mmap)
PERFRIG_MMAP(mmap64)

PERFRIG_INTERPOSE(int, munmap, void* address, size_t size) {
  ForgetRing(address);
  return PERFRIG_NEXT(munmap)(address, size);
}

PERFRIG_INTERPOSE(int, poll, pollfd* fds, nfds_t count, int milliseconds) {
  const int ready = PERFRIG_NEXT(poll)(fds, count, PollTimeout(fds, count, milliseconds));
  if (ready > 0) AfterPoll(fds, count);
  return ready;
}

PERFRIG_INTERPOSE(int, ppoll, pollfd* fds, nfds_t count, const timespec* timeout,
                  const sigset_t* mask) {
  const int ready = PERFRIG_NEXT(ppoll)(fds, count, timeout, mask);
  if (ready > 0) AfterPoll(fds, count);
  return ready;
}

// For a program's own tests: the calling thread does this much work on the mock, right here.
PERFRIG_INTERPOSE(void, perfrig_mock_work, uint64_t nanoseconds) {
  Work(nanoseconds, __builtin_return_address(0));
}

}  // namespace perfrig::preload
