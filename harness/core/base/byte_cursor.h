// The one bounds-checked reader of binary input.
#pragma once

#include "harness/core/base/bytes.h"

namespace perfrig {

// A read past the end gives zeros or an empty view and turns ok() false for good, so a decoder
// reads all its fields and checks once.
class ByteCursor {
 public:
  ByteCursor(Bytes bytes, ByteOrder order)
      : begin_(bytes.data()), at_(begin_), end_(begin_ + bytes.size()), order_(order) {}

  bool ok() const { return ok_; }
  ByteOrder order() const { return order_; }
  size_t position() const { return at_ - begin_; }
  size_t remaining() const { return end_ - at_; }

  template <Scalar T>
  T Read() {
    if (!Require(sizeof(T))) return T{};
    at_ += sizeof(T);
    return Load<T>(at_ - sizeof(T), order_);
  }

  // `count` elements of `size` bytes each. Any count is safe.
  Bytes ReadBytes(uint64_t count, size_t size = 1) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total)) total = SIZE_MAX;
    if (!Require(total)) return {};
    at_ += total;
    return {at_ - total, total};
  }

  // A field of `size` bytes, up to its first NUL if it has one.
  std::string_view ReadText(uint64_t size) {
    const std::string_view field = AsText(ReadBytes(size));
    return field.substr(0, field.find('\0'));
  }

  // Text that ends at a NUL, which is consumed.
  std::string_view ReadCString() {
    const size_t length = AsText({at_, end_}).find('\0');
    return ReadText(length == std::string_view::npos ? remaining() + 1 : length + 1);
  }

  void Skip(uint64_t size) { ReadBytes(size); }

  // Fails, as a read would, unless `size` bytes remain.
  bool Require(uint64_t size) {
    if (size <= remaining()) [[likely]]
      return true;
    at_ = end_;
    return ok_ = false;
  }

 private:
  const std::byte* begin_;
  const std::byte* at_;
  const std::byte* end_;
  ByteOrder order_;
  bool ok_ = true;
};

}  // namespace perfrig
