#include "harness/core/abi/attr_flags.h"

namespace perfrig {
namespace {

static_assert(ByteOrder::native == ByteOrder::little, "AttrFlag::bit counts from the bottom");

uint64_t FlagWord(const Attr& attr) {
  return Load<uint64_t>(reinterpret_cast<const std::byte*>(&attr) + kAttrFlagsOffset,
                        ByteOrder::native);
}

uint64_t Mask(const AttrFlag& flag) { return ((uint64_t{1} << flag.width) - 1) << flag.bit; }

}  // namespace

uint64_t AttrFlag::Get(const Attr& attr) const { return (FlagWord(attr) & Mask(*this)) >> bit; }

void AttrFlag::Set(Attr& attr, uint64_t value) const {
  const uint64_t word = (FlagWord(attr) & ~Mask(*this)) | (value << bit & Mask(*this));
  std::memcpy(reinterpret_cast<std::byte*>(&attr) + kAttrFlagsOffset, &word, sizeof word);
}

}  // namespace perfrig
