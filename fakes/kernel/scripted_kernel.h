// A Google Mock kernel, for the order of calls and for one-off errors. Header only.
#pragma once

#include <gmock/gmock.h>

#include "harness/core/kernel/kernel.h"

namespace perfrig {

class ScriptedKernel : public Kernel {
 public:
  MOCK_METHOD(Result<std::string>, ReadFile, (const std::string& path), (const, override));
  MOCK_METHOD(Result<std::vector<std::string>>, ListFolder, (const std::string& path),
              (const, override));
  MOCK_METHOD(Result<EventFd>, Open, (Attr * attr, const OpenArguments& arguments), (override));
  MOCK_METHOD(Result<void>, Close, (EventFd fd), (override));
  MOCK_METHOD(Result<int>, Ioctl, (EventFd fd, unsigned long request, uintptr_t argument),
              (override));
  MOCK_METHOD(Result<size_t>, Read, (EventFd fd, std::span<std::byte> into), (override));
  MOCK_METHOD(Result<std::span<std::byte>>, Map, (EventFd fd, const MapArguments& arguments),
              (override));
  MOCK_METHOD(Result<void>, Unmap, (std::span<std::byte> mapping), (override));
  MOCK_METHOD(Result<int>, Poll, (std::span<pollfd> fds, int timeout_milliseconds), (override));
  MOCK_METHOD(Result<int>, Fcntl, (EventFd fd, int command, uintptr_t argument), (override));
  MOCK_METHOD(Result<void>, Prctl, (int option), (override));

  // Passes every call that no expectation answers on to `kernel`, which must outlive this.
  void DelegateTo(Kernel& kernel) {
    using testing::Invoke;
    ON_CALL(*this, ReadFile).WillByDefault(Invoke(&kernel, &Kernel::ReadFile));
    ON_CALL(*this, ListFolder).WillByDefault(Invoke(&kernel, &Kernel::ListFolder));
    ON_CALL(*this, Open).WillByDefault(Invoke(&kernel, &Kernel::Open));
    ON_CALL(*this, Close).WillByDefault(Invoke(&kernel, &Kernel::Close));
    ON_CALL(*this, Ioctl).WillByDefault(Invoke(&kernel, &Kernel::Ioctl));
    ON_CALL(*this, Read).WillByDefault(Invoke(&kernel, &Kernel::Read));
    ON_CALL(*this, Map).WillByDefault(Invoke(&kernel, &Kernel::Map));
    ON_CALL(*this, Unmap).WillByDefault(Invoke(&kernel, &Kernel::Unmap));
    ON_CALL(*this, Poll).WillByDefault(Invoke(&kernel, &Kernel::Poll));
    ON_CALL(*this, Fcntl).WillByDefault(Invoke(&kernel, &Kernel::Fcntl));
    ON_CALL(*this, Prctl).WillByDefault(Invoke(&kernel, &Kernel::Prctl));
  }
};

}  // namespace perfrig
