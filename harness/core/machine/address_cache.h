// Remembers what was last worked out for an address, in a fixed amount of memory.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <type_traits>

#include "harness/core/machine/address_space.h"

namespace perfrig {

// A newcomer evicts whatever has its slot, so entries for maps that are gone cost nothing.
template <typename Value>
requires std::is_trivially_copyable_v<Value>
class AddressCache {
 public:
  // The value for this address, version and `variant`, from `compute()` if it is not here.
  // A variant is any number below UINT32_MAX that the value also depends on.
  Value Get(Address address, MapsVersion version, uint32_t variant, const auto& compute) {
    const uint64_t owner = uint64_t{variant + 1} << 32 | Raw(version);
    Slot& slot = slots_[(Raw(address) + owner * kSpread) * kSpread >> (64 - kSlotBits)];
    if (slot.address != address || slot.owner != owner) [[unlikely]] {
      const Value value = compute();
      slot = {address, owner, value};
    }
    return slot.value;
  }

  // May be called from `compute`.
  void Clear() { std::fill_n(slots_.get(), size_t{1} << kSlotBits, Slot{}); }

 private:
  static constexpr int kSlotBits = 16;
  static constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;

  struct Slot {
    Address address;
    uint64_t owner;  // Zero if it is empty.
    Value value;
  };
  using Slots = std::unique_ptr<Slot[], decltype(&std::free)>;

  // From calloc, so that a small recording touches only the pages that it uses.
  static Slots NewSlots() {
    return {static_cast<Slot*>(std::calloc(size_t{1} << kSlotBits, sizeof(Slot))), &std::free};
  }

  Slots slots_ = NewSlots();
};

}  // namespace perfrig
