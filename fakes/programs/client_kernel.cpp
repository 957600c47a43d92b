#include "fakes/programs/client_kernel.h"

#include <sys/mman.h>

#include "fakes/preload/client.h"
#include "harness/core/kernel/linux_kernel.h"

namespace perfrig {
namespace {

Result<int> Checked(std::string_view call, int64_t returned) {
  if (returned < 0) return FailErrno(call);
  return static_cast<int>(returned);
}

std::string Redirected(const std::string& path) {
  preload::PathBuffer buffer;
  return preload::Redirect(path.c_str(), buffer);
}

// Its events are real descriptors, so Linux does whatever is only about those.
class ClientKernel final : public Kernel {
 public:
  Result<std::string> ReadFile(const std::string& path) const override {
    return linux_.ReadFile(Redirected(path));
  }
  Result<std::vector<std::string>> ListFolder(const std::string& path) const override {
    return linux_.ListFolder(Redirected(path));
  }

  Result<EventFd> Open(Attr* attr, const OpenArguments& arguments) override {
    const int fd = preload::Open(attr, Raw(arguments.tid), Raw(arguments.cpu), Raw(arguments.group),
                                 arguments.flags.bits());
    return EventFd{PERFRIG_TRY(Checked("perf_event_open", fd))};
  }
  Result<void> Close(EventFd fd) override { return linux_.Close(fd); }

  Result<int> Ioctl(EventFd fd, unsigned long request, uintptr_t argument) override {
    return Checked("ioctl",
                   preload::Ioctl(Raw(fd), request, argument, __builtin_return_address(0)));
  }
  Result<size_t> Read(EventFd fd, std::span<std::byte> into) override {
    const ssize_t size =
        preload::Read(Raw(fd), into.data(), into.size(), __builtin_return_address(0));
    return PERFRIG_TRY(Checked("read", size));
  }

  Result<std::span<std::byte>> Map(EventFd fd, const MapArguments& arguments) override {
    void* start = preload::Map(
        nullptr, arguments.size, PROT_READ | (arguments.writable ? PROT_WRITE : 0),
        arguments.shared ? MAP_SHARED : MAP_PRIVATE, Raw(fd), static_cast<off_t>(arguments.offset));
    if (start == MAP_FAILED) return FailErrno("mmap");
    return std::span(static_cast<std::byte*>(start), arguments.size);
  }
  Result<void> Unmap(std::span<std::byte> mapping) override {
    preload::ForgetRing(mapping.data());
    return linux_.Unmap(mapping);
  }

  Result<int> Poll(std::span<pollfd> fds, int timeout_milliseconds) override {
    const int ready = PERFRIG_TRY(
        linux_.Poll(fds, preload::PollTimeout(fds.data(), fds.size(), timeout_milliseconds)));
    preload::AfterPoll(fds.data(), fds.size());
    return ready;
  }

  Result<int> Fcntl(EventFd fd, int command, uintptr_t argument) override {
    if (!preload::IsEventCommand(command)) return linux_.Fcntl(fd, command, argument);
    return Checked("fcntl", preload::Fcntl(Raw(fd), command, argument));
  }
  Result<void> Prctl(int option) override {
    PERFRIG_TRY(Checked("prctl", preload::Prctl(option, __builtin_return_address(0))));
    return {};
  }

 private:
  LinuxKernel linux_;
};

}  // namespace

std::unique_ptr<Kernel> KernelOfThisProcess() {
  if (preload::IsActive()) return std::make_unique<ClientKernel>();
  return std::make_unique<LinuxKernel>();
}

}  // namespace perfrig
