// A regular file, mapped read-only.
#pragma once

#include <string>
#include <utility>

#include "harness/core/base/bytes.h"
#include "harness/core/base/result.h"

namespace perfrig {

class MappedFile {
 public:
  // Anything but a regular file is an error, and a FIFO does not block.
  static Result<MappedFile> Open(const std::string& path);

  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  // Stays valid when this object is moved.
  Bytes bytes() const { return bytes_; }

 private:
  explicit MappedFile(Bytes bytes) : bytes_(bytes) {}

  Bytes bytes_;
};

}  // namespace perfrig
