// C bit-fields across byte orders.
//
// A big-endian compiler allots bit-fields from a word's top, and a little-endian one from its
// bottom. So swapping a word's bytes is not enough: its fields also stand in the opposite order.
#pragma once

#include <cstdint>
#include <span>

#include "harness/core/base/bytes.h"

namespace perfrig {

// Moves each field of `word` from where `from` allots it to where `to` does. `widths` lists the
// fields as declared; the bits after them count as one-bit fields.
constexpr uint64_t MoveBitfields(uint64_t word, std::span<const uint8_t> widths, ByteOrder from,
                                 ByteOrder to) {
  if (from == to) return word;
  uint64_t moved = 0;
  for (unsigned field = 0, low = 0; low < 64; ++field) {
    const unsigned width = field < widths.size() ? widths[field] : 1;
    const unsigned high = 64 - low - width;
    const uint64_t mask = (uint64_t{1} << width) - 1;
    moved |=
        from == ByteOrder::little ? (word >> low & mask) << high : (word >> high & mask) << low;
    low += width;
  }
  return moved;
}

}  // namespace perfrig
