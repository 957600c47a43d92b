// Views of bytes, and integers in either byte order.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

namespace perfrig {

using Bytes = std::span<const std::byte>;
using ByteOrder = std::endian;

inline Bytes AsBytes(std::string_view text) {
  return {reinterpret_cast<const std::byte*>(text.data()), text.size()};
}

inline std::string_view AsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// An integer, an enum, or a wrapper of one such as Flags.
template <typename T>
concept Scalar = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                 (sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8);

// Converts between this host's byte order and `order`, in either direction.
template <Scalar T>
constexpr T Reorder(T value, ByteOrder order) {
  if (order == ByteOrder::native) [[likely]]
    return value;
  if constexpr (sizeof(T) == 2) {
    return std::bit_cast<T>(__builtin_bswap16(std::bit_cast<uint16_t>(value)));
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(__builtin_bswap32(std::bit_cast<uint32_t>(value)));
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(__builtin_bswap64(std::bit_cast<uint64_t>(value)));
  }
  return value;
}

// Reads a value that need not be aligned. The caller has checked the bounds.
template <Scalar T>
T Load(const std::byte* at, ByteOrder order) {
  T value;
  std::memcpy(static_cast<void*>(&value), at, sizeof value);
  return Reorder(value, order);
}

// `alignment` is a power of two.
constexpr uint64_t AlignUp(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) & ~(alignment - 1);
}

}  // namespace perfrig
