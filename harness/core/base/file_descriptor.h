// An owned file descriptor, and whole reads and writes on any descriptor.
#pragma once

#include <sys/types.h>

#include <string>
#include <utility>

#include "harness/core/base/bytes.h"
#include "harness/core/base/result.h"

namespace perfrig {

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int fd) : fd_(fd) {}
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~FileDescriptor() { Close(); }

  // open(2), close-on-exec. An error names the path.
  static Result<FileDescriptor> Open(const std::string& path, int flags, mode_t mode = 0666);

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }
  void Close();

 private:
  int fd_ = -1;
};

struct Pipe {
  // Both ends are close-on-exec.
  static Result<Pipe> Create();

  FileDescriptor read_end;
  FileDescriptor write_end;
};

// One read(2), retried after a signal. Zero is the end of the input.
Result<size_t> ReadSome(int fd, std::span<std::byte> into);

// Reads to the end. Input longer than `limit` is an error.
Result<std::string> ReadAll(int fd, size_t limit);

Result<void> WriteAll(int fd, Bytes bytes);
inline Result<void> WriteAll(int fd, std::string_view text) { return WriteAll(fd, AsBytes(text)); }

}  // namespace perfrig
