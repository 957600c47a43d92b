// Where records begin and end, whatever is in them.

#pragma once

#include <optional>
#include <utility>

#include "harness/core/abi/record_view.h"
#include "harness/core/base/byte_writer.h"
#include "harness/core/base/result.h"

namespace perfrig {

// Header included.
inline size_t RecordSize(const RecordView& view) { return sizeof(RecordHeader) + view.body.size(); }

// The caller has checked that the record is whole.
inline RecordView RecordAt(const std::byte* at, ByteOrder order) {
  return RecordView::Of({at, RecordHeader::At(at, order).size}, order);
}

// The size that the first record claims, or zero if not even its header is there.
inline size_t ClaimedSize(Bytes records, ByteOrder order = ByteOrder::native) {
  return records.size() < sizeof(RecordHeader) ? 0 : RecordHeader::At(records.data(), order).size;
}

// Drops the first record and returns it. Nothing, and no change, unless it is whole.
inline std::optional<RecordView> TakeRecord(Bytes& records, ByteOrder order = ByteOrder::native) {
  const size_t size = ClaimedSize(records, order);
  if (size < sizeof(RecordHeader) || size > records.size()) return std::nullopt;
  return RecordView::Of(std::exchange(records, records.subspan(size)).first(size), order);
}

// Whether its body is part of a zstd stream of other records.
constexpr bool IsCompressed(RecordType type) {
  return type == RecordType::kCompressed || type == RecordType::kCompressed2;
}

// The error for a record that ends before its fields do.
inline Failure TooShort(const RecordView& view) {
  return Fail("a {} record of {} bytes is too short for its fields", RecordTypeName(view.type),
              RecordSize(view));
}

// The last step of encoding a record that began at `start`: fills in its size, or drops it.
inline Result<void> EndRecord(RecordType type, size_t start, ByteWriter& out) {
  const size_t size = out.size() - start;
  if (size > UINT16_MAX) {
    out.Truncate(start);
    return Fail("a {} record of {} bytes exceeds the limit of {}", RecordTypeName(type), size,
                UINT16_MAX);
  }
  out.Overwrite(start + offsetof(RecordHeader, size), static_cast<uint16_t>(size));
  return {};
}

}  // namespace perfrig
