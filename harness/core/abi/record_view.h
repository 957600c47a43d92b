// A record's framing: the eight-byte header and the bytes that follow it.
#pragma once

#include "harness/core/abi/constants.h"
#include "harness/core/base/bytes.h"

namespace perfrig {

// A record's misc field.
class Misc {
 public:
  constexpr Misc() = default;
  constexpr Misc(CpuMode mode, Flags<MiscBit> bits = {}) : bits_(Raw(mode) | bits.bits()) {}
  static constexpr Misc FromBits(uint16_t bits) { return Misc(static_cast<CpuMode>(bits)); }

  constexpr uint16_t bits() const { return bits_; }
  constexpr CpuMode mode() const { return static_cast<CpuMode>(bits_ & 7); }
  constexpr bool Has(MiscBit bit) const { return (bits_ & Raw(bit)) != 0; }
  bool operator==(const Misc&) const = default;

 private:
  uint16_t bits_ = 0;
};

struct RecordHeader {
  // The caller has checked that sizeof(RecordHeader) bytes are there.
  static RecordHeader At(const std::byte* at, ByteOrder order) {
    return {Load<RecordType>(at, order), Load<Misc>(at + 4, order), Load<uint16_t>(at + 6, order)};
  }

  RecordType type{};
  Misc misc;
  uint16_t size = 0;  // Includes this header.
};
static_assert(sizeof(RecordHeader) == 8);

// One record, not yet decoded. It does not own its bytes.
struct RecordView {
  // `record` is exactly one record, header included.
  static RecordView Of(Bytes record, ByteOrder order = ByteOrder::native) {
    const RecordHeader header = RecordHeader::At(record.data(), order);
    return {header.type, header.misc, order, record.subspan(sizeof header)};
  }

  RecordType type{};
  Misc misc;
  ByteOrder order = ByteOrder::native;
  Bytes body;
};

}  // namespace perfrig
