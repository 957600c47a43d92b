#include "harness/core/abi/attr.h"

#include <algorithm>

#include "harness/core/abi/bitfields.h"

namespace perfrig {
namespace {

using AttrImage = std::array<std::byte, sizeof(Attr)>;

// Up to precise_ip, the only flag that is wider than a bit.
constexpr auto kFlagWidths =
    std::to_array<uint8_t>({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2});
// Every field up to simd_selection, in bytes.
constexpr auto kFieldSizes = std::to_array<uint8_t>(
    {4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8, 8, 8, 4, 4, 8, 4, 2, 2, 4, 4, 8, 8, 8});

AttrImage Convert(AttrImage image, ByteOrder from, ByteOrder to) {
  if (from == to) return image;
  const auto flags = Load<uint64_t>(&image[kAttrFlagsOffset], from);
  std::byte* field = image.data();
  for (const uint8_t size : kFieldSizes) {
    std::reverse(field, field + size);
    field += size;
  }
  const uint64_t moved = Reorder(MoveBitfields(flags, kFlagWidths, from, to), to);
  std::memcpy(&image[kAttrFlagsOffset], &moved, sizeof moved);
  return image;
}

}  // namespace

uint32_t NeededSize(const Attr& attr) {
  if (attr.simd_selection != Attr().simd_selection) return sizeof(Attr);
  if (attr.config4 != 0) return offsetof(Attr, simd_selection);
  return attr.config3 != 0 ? offsetof(Attr, config4) : kPortableAttrSize;
}

Result<Attr> DecodeAttr(Bytes bytes, ByteOrder order) {
  if (bytes.size() < kSmallestAttrSize) {
    return Fail("an attr needs {} bytes, but only {} are there", kSmallestAttrSize, bytes.size());
  }
  auto size = Load<uint32_t>(&bytes[offsetof(Attr, size)], order);
  if (size == 0) size = kSmallestAttrSize;  // The first ABI had no size field.
  if (size < kSmallestAttrSize || size > bytes.size()) {
    return Fail("attr size {} is outside {} to {}", size, kSmallestAttrSize, bytes.size());
  }
  AttrImage image{};
  std::memcpy(image.data(), bytes.data(), std::min<size_t>(size, image.size()));
  image = Convert(image, order, ByteOrder::native);
  Attr attr;
  std::memcpy(static_cast<void*>(&attr), image.data(), sizeof attr);
  attr.size = size;
  return attr;
}

void EncodeAttr(const Attr& attr, ByteWriter& out) {
  AttrImage image;
  std::memcpy(image.data(), &attr, sizeof attr);
  image = Convert(image, ByteOrder::native, out.order());
  const size_t known = std::min<size_t>(attr.size, image.size());
  out.WriteBytes({image.data(), known});
  out.WriteZeros(attr.size - known);
}

}  // namespace perfrig
