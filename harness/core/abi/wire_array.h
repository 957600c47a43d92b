// An array inside a record, read where it lies.
#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "harness/core/base/byte_writer.h"

namespace perfrig {

// How one element is stored. Specialize it for an element that is not a Scalar.
template <typename T>
struct WireElement {
  static T Read(const std::byte* at, ByteOrder order) { return Load<T>(at, order); }
  static void Write(T value, ByteWriter& out) { out.Write(value); }
};

// A view of elements that may be unaligned or in the other byte order. To encode, make one over
// an ordinary vector or array, which must outlive it.
template <typename T>
class WireArray {
 public:
  using value_type = T;

  class const_iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = ptrdiff_t;
    using pointer = void;
    using reference = T;

    const_iterator() = default;
    const_iterator(const std::byte* at, ByteOrder order) : at_(at), order_(order) {}
    T operator*() const { return WireElement<T>::Read(at_, order_); }
    const_iterator& operator++() { return *this = const_iterator(at_ + sizeof(T), order_); }
    const_iterator operator++(int) { return std::exchange(*this, std::next(*this)); }
    bool operator==(const const_iterator&) const = default;

   private:
    const std::byte* at_ = nullptr;
    ByteOrder order_ = ByteOrder::native;
  };

  WireArray() = default;
  WireArray(Bytes bytes, ByteOrder order) : bytes_(bytes), order_(order) {}
  WireArray(std::span<const T> values) : bytes_(std::as_bytes(values)) {}
  WireArray(const std::vector<T>& values) : WireArray(std::span(values)) {}
  WireArray(std::vector<T>&&) = delete;

  size_t size() const { return bytes_.size() / sizeof(T); }
  bool empty() const { return bytes_.empty(); }
  T operator[](size_t index) const {
    return WireElement<T>::Read(bytes_.data() + index * sizeof(T), order_);
  }
  const_iterator begin() const { return {bytes_.data(), order_}; }
  const_iterator end() const { return {bytes_.data() + bytes_.size(), order_}; }

  // The elements as stored: a cheap key for hashing.
  Bytes bytes() const { return bytes_; }
  std::vector<T> ToVector() const { return {begin(), end()}; }

  bool operator==(const WireArray& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

 private:
  Bytes bytes_;
  ByteOrder order_ = ByteOrder::native;
};

using Words = WireArray<uint64_t>;
// Bytes that compare by content.
using Blob = WireArray<std::byte>;

}  // namespace perfrig
