// Builds binary output in either byte order.
#pragma once

#include <utility>
#include <vector>

#include "harness/core/base/bytes.h"

namespace perfrig {

class ByteWriter {
 public:
  explicit ByteWriter(ByteOrder order = ByteOrder::native) : order_(order) {}

  ByteOrder order() const { return order_; }
  size_t size() const { return bytes_.size(); }
  Bytes bytes() const { return bytes_; }
  std::vector<std::byte> Take() { return std::exchange(bytes_, {}); }

  template <Scalar T>
  void Write(T value) {
    WriteZeros(sizeof value);
    Overwrite(size() - sizeof value, value);
  }

  // Replaces a value that was written at `position`, such as a size that was not known then.
  template <Scalar T>
  void Overwrite(size_t position, T value) {
    value = Reorder(value, order_);
    std::memcpy(bytes_.data() + position, &value, sizeof value);
  }

  void WriteBytes(Bytes bytes);
  void WriteZeros(size_t count);
  // The text, a NUL, and more NULs until its length is a multiple of `alignment`.
  void WriteCString(std::string_view text, size_t alignment = 1);
  // Drops everything after the first `size` bytes.
  void Truncate(size_t size);

 private:
  std::vector<std::byte> bytes_;
  ByteOrder order_;
};

}  // namespace perfrig
