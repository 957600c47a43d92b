// Counter values as read(2), a READ record and PERF_SAMPLE_READ give them.
#pragma once

#include <vector>

#include "harness/core/abi/constants.h"
#include "harness/core/base/byte_writer.h"
#include "harness/core/base/result.h"

namespace perfrig {

struct CounterValue {
  uint64_t value = 0;
  EventId id{};
  uint64_t lost = 0;

  bool operator==(const CounterValue&) const = default;
};

// Fields that the read format leaves out are zero.
struct CounterReading {
  uint64_t time_enabled = 0;
  uint64_t time_running = 0;
  std::vector<CounterValue> values;  // Exactly one without ReadField::kGroup. The leader is first.

  bool operator==(const CounterReading&) const = default;
};

// The encoded size of a reading of `counters` values.
size_t CounterReadingSize(ReadFormat format, size_t counters);

Result<CounterReading> DecodeCounterReading(ReadFormat format, Bytes bytes,
                                            ByteOrder order = ByteOrder::native);
void EncodeCounterReading(ReadFormat format, const CounterReading& reading, ByteWriter& out);

// The layout, for wire_io.h.
template <typename Io, typename Reading>
void DescribeCounterReading(Io& io, ReadFormat format, Reading& reading) {
  const auto times = [&] {
    io.If(format.Has(ReadField::kTimeEnabled), reading.time_enabled);
    io.If(format.Has(ReadField::kTimeRunning), reading.time_running);
  };
  const bool group = format.Has(ReadField::kGroup);
  const uint64_t count = group ? io.template Length<uint64_t>(reading.values.size()) : 1;
  if (group) times();
  io.Resize(reading.values, count, sizeof(uint64_t));
  for (size_t i = 0; i < (group ? reading.values.size() : 1); ++i) {
    CounterValue none;
    auto& counter = i < reading.values.size() ? reading.values[i] : none;
    io(counter.value);
    if (!group) times();
    io.If(format.Has(ReadField::kId), counter.id);
    io.If(format.Has(ReadField::kLost), counter.lost);
  }
}

}  // namespace perfrig
