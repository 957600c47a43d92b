// The kernel that this process runs on.
#pragma once

#include "harness/core/kernel/kernel.h"

namespace perfrig {

// Has no state: its EventFds are the process's own descriptors.
class LinuxKernel final : public Kernel {
 public:
  Result<std::string> ReadFile(const std::string& path) const override;
  Result<std::vector<std::string>> ListFolder(const std::string& path) const override;

  Result<EventFd> Open(Attr* attr, const OpenArguments& arguments) override;
  Result<void> Close(EventFd fd) override;
  Result<int> Ioctl(EventFd fd, unsigned long request, uintptr_t argument) override;
  Result<size_t> Read(EventFd fd, std::span<std::byte> into) override;
  Result<std::span<std::byte>> Map(EventFd fd, const MapArguments& arguments) override;
  Result<void> Unmap(std::span<std::byte> mapping) override;
  Result<int> Poll(std::span<pollfd> fds, int timeout_milliseconds) override;
  Result<int> Fcntl(EventFd fd, int command, uintptr_t argument) override;
  Result<void> Prctl(int option) override;
};

}  // namespace perfrig
