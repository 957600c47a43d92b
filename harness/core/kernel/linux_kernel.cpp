#include "harness/core/kernel/linux_kernel.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "harness/core/base/files.h"

namespace perfrig {
namespace {

template <typename T>
Result<T> Checked(std::string_view call, long returned) {
  if (returned < 0) return FailErrno(call);
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return static_cast<T>(returned);
  }
}

}  // namespace

Result<std::string> LinuxKernel::ReadFile(const std::string& path) const {
  return perfrig::ReadFile(path);
}

Result<std::vector<std::string>> LinuxKernel::ListFolder(const std::string& path) const {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error) return FailErrno(path, error.value());
  std::sort(names.begin(), names.end());
  return names;
}

Result<EventFd> LinuxKernel::Open(Attr* attr, const OpenArguments& arguments) {
  return Checked<EventFd>("perf_event_open",
                          syscall(SYS_perf_event_open, attr, Raw(arguments.tid), Raw(arguments.cpu),
                                  Raw(arguments.group), arguments.flags.bits()));
}

Result<void> LinuxKernel::Close(EventFd fd) { return Checked<void>("close", close(Raw(fd))); }

Result<int> LinuxKernel::Ioctl(EventFd fd, unsigned long request, uintptr_t argument) {
  return Checked<int>("ioctl", ioctl(Raw(fd), request, argument));
}

Result<size_t> LinuxKernel::Read(EventFd fd, std::span<std::byte> into) {
  return Checked<size_t>("read", read(Raw(fd), into.data(), into.size()));
}

Result<std::span<std::byte>> LinuxKernel::Map(EventFd fd, const MapArguments& arguments) {
  void* start = mmap(nullptr, arguments.size, PROT_READ | (arguments.writable ? PROT_WRITE : 0),
                     arguments.shared ? MAP_SHARED : MAP_PRIVATE, Raw(fd),
                     static_cast<off_t>(arguments.offset));
  if (start == MAP_FAILED) return FailErrno("mmap");
  return std::span(static_cast<std::byte*>(start), arguments.size);
}

Result<void> LinuxKernel::Unmap(std::span<std::byte> mapping) {
  return Checked<void>("munmap", munmap(mapping.data(), mapping.size()));
}

Result<int> LinuxKernel::Poll(std::span<pollfd> fds, int timeout_milliseconds) {
  return Checked<int>("poll", poll(fds.data(), fds.size(), timeout_milliseconds));
}

Result<int> LinuxKernel::Fcntl(EventFd fd, int command, uintptr_t argument) {
  return Checked<int>("fcntl", fcntl(Raw(fd), command, argument));
}

Result<void> LinuxKernel::Prctl(int option) {
  return Checked<void>("prctl", prctl(option, 0, 0, 0, 0));
}

}  // namespace perfrig
