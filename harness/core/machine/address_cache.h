// Remembers what was last worked out for an address, in a fixed amount of memory.
#pragma once

#include <bit>
#include <vector>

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

// A newcomer evicts whatever has its slot, so entries for maps that are gone cost nothing. It
// starts small, and starts afresh at a larger size whenever it has filled up.
template <typename Value>
class AddressCache {
 public:
  // Null if it is not here. Lasts until the next Put().
  const Value* Find(AddressKey key) const {
    const Slot& slot = slots_[IndexOf(key)];
    return slot.key == key ? &slot.value : nullptr;
  }

  const Value& Put(AddressKey key, const Value& value) {
    if (++puts_ > slots_.size() && bits_ < kMostBits) [[unlikely]] {
      bits_ += 2;
      Clear();
    }
    return (slots_[IndexOf(key)] = {key, value}).value;
  }

  // Starts to load what Find() will read.
  void Prefetch(AddressKey key) const { __builtin_prefetch(&slots_[IndexOf(key)]); }

  void Clear() { slots_.assign(size_t{1} << bits_, Slot()); }

 private:
  static constexpr int kMostBits = 16;
  static constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;

  struct alignas(std::bit_ceil(sizeof(AddressKey) + sizeof(Value))) Slot {
    AddressKey key{};
    Value value{};
  };

  size_t IndexOf(AddressKey key) const {
    return (key.position + key.owner * kSpread) * kSpread >> (64 - bits_);
  }

  int bits_ = 8;
  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << bits_);
  size_t puts_ = 0;
};

}  // namespace perfrig
