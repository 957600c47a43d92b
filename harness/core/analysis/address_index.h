// A hash table from a label and an address to an entry's number. It can hold millions, so unlike a
// general table it keeps all that a lookup reads in one cache line, which can be asked for early.
#pragma once

#include <vector>

#include "harness/core/analysis/sample_key_table.h"

namespace perfrig {

class AddressIndex {
 public:
  void Prefetch(uint32_t label, FileOffset address) const {
    __builtin_prefetch(&slots_[Home(label, address)]);
  }

  // The number that is stored, or else the one from `add()`, which is then stored.
  uint32_t Find(uint32_t label, FileOffset address, const auto& add) {
    Slot& slot = Probe(label, address);
    if (slot.label != kEmpty) return slot.entry;
    const uint32_t entry = add();
    slot = {address, label, entry};
    if (++size_ > slots_.size() / 8 * 5) Grow();
    return entry;
  }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  struct Slot {
    FileOffset address{};
    uint32_t label = kEmpty;
    uint32_t entry = 0;
  };

  // By the hash's high bits, so that growing moves the slots in order.
  size_t Home(uint32_t label, FileOffset address) const {
    return HashWords(Raw(address), label) >> shift_;
  }

  Slot& Probe(uint32_t label, FileOffset address) {
    for (size_t at = Home(label, address);; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      if ((slot.address == address && slot.label == label) || slot.label == kEmpty) return slot;
    }
  }

  void Grow() {
    shift_ -= 2;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
      if (slot.label != kEmpty) Probe(slot.label, slot.address) = slot;
    }
  }

  int shift_ = 58;
  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << (64 - shift_));
  size_t size_ = 0;
};

}  // namespace perfrig
