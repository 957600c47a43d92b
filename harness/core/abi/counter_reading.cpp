#include "harness/core/abi/counter_reading.h"

#include "harness/core/abi/wire_io.h"

namespace perfrig {

size_t CounterReadingSize(ReadFormat format, size_t counters) {
  const auto words = [&](ReadFormat fields) -> size_t {
    return std::popcount((format & fields).bits());
  };
  const size_t shared =
      words(ReadField::kGroup | ReadField::kTimeEnabled | ReadField::kTimeRunning);
  const size_t each = 1 + words(ReadField::kId | ReadField::kLost);
  return sizeof(uint64_t) * (shared + each * (format.Has(ReadField::kGroup) ? counters : 1));
}

Result<CounterReading> DecodeCounterReading(ReadFormat format, Bytes bytes, ByteOrder order) {
  WireReader io(bytes, order);
  CounterReading reading;
  DescribeCounterReading(io, format, reading);
  if (!io.cursor().ok()) {
    return Fail("{} bytes are too few for read format {:#x}", bytes.size(), format.bits());
  }
  return reading;
}

void EncodeCounterReading(ReadFormat format, const CounterReading& reading, ByteWriter& out) {
  WireWriter io(out);
  DescribeCounterReading(io, format, reading);
}

}  // namespace perfrig
