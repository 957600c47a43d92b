// Remembers what was last worked out for an address, in a fixed amount of memory.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <type_traits>

#include "harness/core/machine/address_space.h"

namespace perfrig {

// A variant is any number below UINT32_MAX that the value also depends on.
struct AddressKey {
  static AddressKey Of(Address address, MapsVersion version, uint32_t variant) {
    return {Raw(address), uint64_t{variant + 1} << 32 | Raw(version)};
  }
  // Holds in every process that maps the object.
  static AddressKey Of(FileOffset offset, uint32_t object, uint32_t variant) {
    return {Raw(offset), uint64_t{variant + 1} << 32 | object};
  }
  bool operator==(const AddressKey&) const = default;

  uint64_t position;
  uint64_t owner;  // Zero only in an empty slot.
};

// A newcomer evicts whatever has its slot, so entries for maps that are gone cost nothing.
template <typename Value>
requires std::is_trivially_copyable_v<Value>
class AddressCache {
 public:
  // Null if it is not here.
  const Value* Find(AddressKey key) const {
    const Slot& slot = SlotOf(key);
    return slot.key == key ? &slot.value : nullptr;
  }
  const Value& Put(AddressKey key, const Value& value) {
    return (SlotOf(key) = {key, value}).value;
  }
  // Starts to load what Find() will read.
  void Prefetch(AddressKey key) const { __builtin_prefetch(&SlotOf(key)); }

  void Clear() { std::fill_n(slots_.get(), size_t{1} << kSlotBits, Slot{}); }

 private:
  static constexpr int kSlotBits = 16;
  static constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;

  struct Slot {
    AddressKey key;
    Value value;
  };
  using Slots = std::unique_ptr<Slot[], decltype(&std::free)>;

  Slot& SlotOf(AddressKey key) const {
    return slots_[(key.position + key.owner * kSpread) * kSpread >> (64 - kSlotBits)];
  }

  // From calloc, so that a small recording touches only the pages that it uses.
  static Slots NewSlots() {
    return {static_cast<Slot*>(std::calloc(size_t{1} << kSlotBits, sizeof(Slot))), &std::free};
  }

  Slots slots_ = NewSlots();
};

}  // namespace perfrig
