// Finds the event that wrote a record.
#pragma once

#include <unordered_map>

#include "harness/core/perfdata/metadata.h"
#include "harness/core/perfdata/tracing_data.h"

namespace perfrig {

// An event's index plus one, and zero for none.
using EventSlot = uint16_t;

class EventTable {
 public:
  static constexpr size_t kMostEvents = UINT16_MAX;

  explicit EventTable(std::deque<Event>& events) : events_(events) {}

  Result<void> Add(const Attr& attr, const std::vector<EventId>& ids, uint64_t offset);
  // One more id of an event. One that is not there is ignored.
  void AddId(uint64_t index, EventId id);
  // These name only the events that have no stored name yet.
  void NameFrom(const std::vector<EventDescription>& descriptions);
  void NameFrom(const TracingData& tracing);
  void Rename(EventId id, std::string name);

  // Valid until the next Add().
  const Event* const* slots() const { return slots_.data(); }
  EventSlot Find(EventId id) const;

  // For a kernel record. All events keep their id in the same place, so the first one tells where.
  EventSlot Find(const RecordView& record) {
    if (slots_.size() <= 2) return static_cast<EventSlot>(slots_.size() - 1);
    return FindAmongSeveral(record);
  }

 private:
  struct Recent {
    EventId id{};
    EventSlot slot = 0;
  };

  EventSlot FindAmongSeveral(const RecordView& record);

  std::deque<Event>& events_;
  std::vector<const Event*> slots_ = {nullptr};
  std::vector<bool> named_;
  std::unordered_map<EventId, EventSlot> by_id_;
  std::array<Recent, 1024> recent_{};  // Ids are mostly consecutive, so this rarely misses.
};

// Zero if the record has none.
inline uint64_t TimeOf(const RecordView& record, const SampleLayout& layout) {
  const size_t size = record.body.size();
  if (record.type == RecordType::kSample) [[likely]] {
    const auto offset = layout.sample_time_offset;
    if (!offset || *offset + sizeof(uint64_t) > size) return 0;
    return Load<uint64_t>(&record.body[*offset], record.order);
  }
  const auto offset = layout.trailer_time_offset;
  if (!offset || *offset > size) return 0;
  return Load<uint64_t>(&record.body[size - *offset], record.order);
}

}  // namespace perfrig
