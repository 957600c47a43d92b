// The system calls on events, answered by `perfrig mock`. Each returns and sets errno as libc does.
// The preload library is built from this too, so it uses nothing of the C++ runtime.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include <cstddef>

#include "fakes/preload/protocol.h"

namespace perfrig::preload {

// Whether this process runs under `perfrig mock`.
bool IsActive();
bool IsEvent(int fd);

// Returns whether this is the first program of the run.
bool Start(const Landmarks& landmarks);
void Exit();
void Work(uint64_t nanoseconds, const void* caller);

int Open(void* attr, pid_t tid, int cpu, int group, unsigned long flags);
ssize_t Read(int fd, void* into, size_t size, const void* caller);
int Ioctl(int fd, unsigned long request, uintptr_t argument, const void* caller);
void* Map(void* address, size_t size, int protection, int flags, int fd, off_t offset);
// Call it before any munmap: it does nothing unless a ring starts there.
void ForgetRing(void* address);
// Whether the command is about the event rather than about the descriptor.
bool IsEventCommand(int command);
int Fcntl(int fd, int command, uintptr_t argument);
int Prctl(int option, const void* caller);

// Around a real poll. Nothing happens on the mock while a program only waits for events, so such a
// wait is cut short; and as on Linux, polling an event clears its wake-up.
int PollTimeout(const pollfd* fds, nfds_t count, int milliseconds);
void AfterPoll(const pollfd* fds, nfds_t count);

// The mock's own copy of a file of sysfs or procfs, in `buffer`; or else `path` itself.
using PathBuffer = std::array<char, 1024>;
const char* Redirect(const char* path, PathBuffer& buffer);

}  // namespace perfrig::preload
