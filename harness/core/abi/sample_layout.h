// Where an event's records keep their fields: all that decoding needs of an attr, worked out once.
#pragma once

#include <optional>

#include "harness/core/abi/attr.h"

namespace perfrig {

struct SampleLayout {
  static SampleLayout Of(const Attr& attr);

  SampleType type;
  ReadFormat read_format;
  bool branch_hardware_index = false;
  bool branch_counters = false;
  uint8_t user_registers = 0;
  uint8_t interrupt_registers = 0;
  uint64_t fixed_period = 0;  // The period of a sample that does not carry its own.

  // The sample_id that ends the event's other records: empty without attr.sample_id_all.
  SampleType trailer;
  uint8_t trailer_size = 0;

  // For finding a record's event and time without decoding it, in bytes: from the start of a
  // sample's body, and back from the end of any other record.
  std::optional<uint8_t> sample_id_offset;
  std::optional<uint8_t> sample_time_offset;
  std::optional<uint8_t> trailer_id_offset;
  std::optional<uint8_t> trailer_time_offset;

  bool operator==(const SampleLayout&) const = default;
};

}  // namespace perfrig
