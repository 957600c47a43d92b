// One taken branch of a sample's branch stack.
#pragma once

#include <array>

#include "harness/core/abi/bitfields.h"
#include "harness/core/abi/wire_array.h"
#include "harness/core/base/ids.h"

namespace perfrig {

// Laid out as the kernel's perf_branch_entry.
struct BranchEntry {
  Address from{};
  Address to{};
  uint64_t mispredicted : 1 = 0;
  uint64_t predicted : 1 = 0;
  uint64_t in_transaction : 1 = 0;
  uint64_t abort : 1 = 0;
  uint64_t cycles : 16 = 0;
  uint64_t type : 4 = 0;
  uint64_t speculation : 2 = 0;
  uint64_t new_type : 4 = 0;
  uint64_t privilege : 3 = 0;
  uint64_t reserved : 31 = 0;

  bool operator==(const BranchEntry&) const = default;
};

template <>
struct WireElement<BranchEntry> {
  using Image = std::array<uint64_t, 3>;
  static_assert(sizeof(Image) == sizeof(BranchEntry));
  static constexpr auto kWidths = std::to_array<uint8_t>({1, 1, 1, 1, 16, 4, 2, 4, 3, 31});

  static BranchEntry Read(const std::byte* at, ByteOrder order) {
    const Words words({at, sizeof(Image)}, order);
    const Image image = {words[0], words[1],
                         MoveBitfields(words[2], kWidths, order, ByteOrder::native)};
    BranchEntry entry;
    std::memcpy(static_cast<void*>(&entry), image.data(), sizeof entry);
    return entry;
  }

  static void Write(const BranchEntry& entry, ByteWriter& out) {
    Image image;
    std::memcpy(image.data(), &entry, sizeof entry);
    image[2] = MoveBitfields(image[2], kWidths, ByteOrder::native, out.order());
    for (const uint64_t word : image) out.Write(word);
  }
};

}  // namespace perfrig
