// A set of one enum's bits.
#pragma once

#include <type_traits>

#include "harness/core/base/ids.h"

namespace perfrig {

// Specialize as true to let `Bit::kA | Bit::kB` make a set.
template <typename Bit>
inline constexpr bool kIsFlagBit = false;

// Has the size and layout of the enum, and keeps bits that the enum does not name.
template <typename Bit>
class Flags {
 public:
  using Bits = std::underlying_type_t<Bit>;

  constexpr Flags() = default;
  constexpr Flags(Bit bit) : bits_(Raw(bit)) {}
  static constexpr Flags FromBits(Bits bits) { return Flags(static_cast<Bit>(bits)); }

  constexpr Bits bits() const { return bits_; }
  constexpr bool empty() const { return bits_ == 0; }
  // Whether any of `other` is set.
  constexpr bool Has(Flags other) const { return (bits_ & other.bits_) != 0; }
  constexpr bool HasAll(Flags other) const { return (bits_ & other.bits_) == other.bits_; }
  constexpr Flags Without(Flags other) const { return FromBits(bits_ & ~other.bits_); }

  constexpr Flags& operator|=(Flags other) { return *this = *this | other; }
  friend constexpr Flags operator|(Flags a, Flags b) { return FromBits(a.bits_ | b.bits_); }
  friend constexpr Flags operator&(Flags a, Flags b) { return FromBits(a.bits_ & b.bits_); }
  friend constexpr bool operator==(Flags, Flags) = default;

 private:
  Bits bits_ = 0;
};

template <typename Bit>
requires kIsFlagBit<Bit>
constexpr Flags<Bit> operator|(Bit a, Bit b) { return Flags<Bit>(a) | b; }

}  // namespace perfrig
