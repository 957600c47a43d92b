#include "harness/core/perfdata/horizons.h"

#include "harness/core/abi/framing.h"

namespace perfrig {

std::optional<std::vector<uint64_t>> FindHorizons(const RecordInput& input, Recording& recording) {
  if (input.fd >= 0) return std::nullopt;
  const ByteOrder order = recording.metadata().order;
  EventTable& events = recording.events();
  RecordMemory memory;
  RecordScanner scanner(input, order, memory);
  std::vector<uint64_t> oldest;
  for (size_t count = 0; const std::byte* at = scanner.Next(); ++count) {
    if (count % kRecordsPerBlock == 0) oldest.push_back(UINT64_MAX);
    const RecordView record = RecordAt(at, order);
    if (record.type == RecordType::kFinishedRound) return std::nullopt;
    if (IsKernelRecord(record.type)) {
      // A record without a time goes before all that are waiting, as if its time were zero.
      const Event* event = events.slots()[events.Find(record)];
      oldest.back() = std::min(oldest.back(), event != nullptr ? TimeOf(record, event->layout) : 0);
    }
    if (memory.needs_seal()) {
      memory.Seal(0);
      memory.Reclaim(0);
    }
  }
  for (size_t i = oldest.size(); i > 1; --i) oldest[i - 2] = std::min(oldest[i - 2], oldest[i - 1]);
  return oldest;
}

}  // namespace perfrig
