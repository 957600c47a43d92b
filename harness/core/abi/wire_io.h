// The two directions of a layout description.
//
// A layout is written once, as a function template that calls `io` on each field in wire order.
// With a WireReader it fills the fields in; with a WireWriter it writes them out.
#pragma once

#include "harness/core/abi/wire_array.h"
#include "harness/core/base/byte_cursor.h"
#include "harness/core/base/byte_writer.h"

namespace perfrig {

class WireReader {
 public:
  static constexpr bool kReads = true;

  WireReader(Bytes bytes, ByteOrder order) : cursor_(bytes, order) {}

  ByteCursor& cursor() { return cursor_; }

  template <Scalar... T>
  void operator()(T&... fields) {
    ((fields = cursor_.Read<T>()), ...);
  }

  // A field that is there only if `present`; otherwise it reads as `absent`.
  template <Scalar T>
  void If(bool present, T& field, T absent = {}) {
    field = present ? cursor_.Read<T>() : absent;
  }

  // Whether a compound field is there; one that is not is cleared.
  template <typename T>
  bool Has(bool present, T& field) {
    if (!present) field = T{};
    return present;
  }

  // A length field, which when written has the value `size`.
  template <Scalar Count>
  uint64_t Length(size_t /*size*/) {
    return cursor_.Read<Count>();
  }

  template <typename T>
  void Array(WireArray<T>& array, uint64_t count) {
    array = WireArray<T>(cursor_.ReadBytes(count, sizeof(T)), cursor_.order());
  }

  // Sizes a vector whose elements take at least `least_size` bytes each, if they can be there.
  template <typename T>
  void Resize(std::vector<T>& elements, uint64_t count, size_t least_size) {
    ByteCursor ahead = cursor_;
    ahead.ReadBytes(count, least_size);
    if (!ahead.ok()) cursor_ = ahead;
    elements.resize(ahead.ok() ? count : 0);
  }

  // NUL-terminated text that fills the rest of the record.
  void Text(std::string_view& text) { text = cursor_.ReadText(cursor_.remaining()); }
  void Padding(size_t size) { cursor_.Skip(size); }

 private:
  ByteCursor cursor_;
};

class WireWriter {
 public:
  static constexpr bool kReads = false;

  explicit WireWriter(ByteWriter& out) : out_(out) {}

  template <Scalar... T>
  void operator()(const T&... fields) {
    (out_.Write(fields), ...);
  }

  template <Scalar T>
  void If(bool present, const T& field, T /*absent*/ = {}) {
    if (present) out_.Write(field);
  }

  template <typename T>
  bool Has(bool present, const T& /*field*/) {
    return present;
  }

  template <Scalar Count>
  uint64_t Length(size_t size) {
    out_.Write(static_cast<Count>(size));
    return size;
  }

  // Writes exactly `count` elements: missing ones are zero.
  template <typename T>
  void Array(const WireArray<T>& array, uint64_t count) {
    const size_t present = std::min<uint64_t>(count, array.size());
    if constexpr (sizeof(T) == 1) {
      out_.WriteBytes(array.bytes().first(present));
    } else {
      for (size_t i = 0; i < present; ++i) WireElement<T>::Write(array[i], out_);
    }
    out_.WriteZeros((count - present) * sizeof(T));
  }

  template <typename T>
  void Resize(const std::vector<T>& /*elements*/, uint64_t /*count*/, size_t /*least_size*/) {}

  void Text(std::string_view text) { out_.WriteCString(text, sizeof(uint64_t)); }
  void Padding(size_t size) { out_.WriteZeros(size); }

 private:
  ByteWriter& out_;
};

// One of the types, const (to be written) or not (to be read).
template <typename T, typename... Types>
concept OneOf = (std::same_as<std::remove_const_t<T>, Types> || ...);

}  // namespace perfrig
