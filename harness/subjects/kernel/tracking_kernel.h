// Passes calls on to a kernel, and tells the coverage report which parts of the ABI they used.
#pragma once

#include "harness/core/kernel/kernel.h"
#include "harness/suite/abi_items.h"

namespace perfrig {

class TrackingKernel final : public Kernel {
 public:
  TrackingKernel(Kernel& kernel, CaseContext& context) : kernel_(kernel), context_(context) {}

  Result<std::string> ReadFile(const std::string& path) const override {
    return kernel_.ReadFile(path);
  }
  Result<std::vector<std::string>> ListFolder(const std::string& path) const override {
    return kernel_.ListFolder(path);
  }
  Result<EventFd> Open(Attr* attr, const OpenArguments& arguments) override {
    Result<EventFd> fd = Track(kernel_.Open(attr, arguments));
    if (fd) MarkAttr(context_, *attr);
    return fd;
  }
  Result<void> Close(EventFd fd) override { return Track(kernel_.Close(fd)); }
  Result<int> Ioctl(EventFd fd, unsigned long request, uintptr_t argument) override {
    MarkIoctl(context_, request);
    return Track(kernel_.Ioctl(fd, request, argument));
  }
  Result<size_t> Read(EventFd fd, std::span<std::byte> into) override {
    return Track(kernel_.Read(fd, into));
  }
  Result<std::span<std::byte>> Map(EventFd fd, const MapArguments& arguments) override {
    return Track(kernel_.Map(fd, arguments));
  }
  Result<void> Unmap(std::span<std::byte> mapping) override {
    return Track(kernel_.Unmap(mapping));
  }
  Result<int> Poll(std::span<pollfd> fds, int timeout_milliseconds) override {
    return Track(kernel_.Poll(fds, timeout_milliseconds));
  }
  Result<int> Fcntl(EventFd fd, int command, uintptr_t argument) override {
    return Track(kernel_.Fcntl(fd, command, argument));
  }
  Result<void> Prctl(int option) override { return Track(kernel_.Prctl(option)); }

 private:
  template <typename T>
  Result<T> Track(Result<T> result) {
    if (!result) MarkErrno(context_, result.error().error_number);
    return result;
  }

  Kernel& kernel_;
  CaseContext& context_;
};

}  // namespace perfrig
