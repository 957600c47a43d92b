#include "harness/core/perfdata/event_table.h"

#include "harness/core/events/event_names.h"

namespace perfrig {

Result<void> EventTable::Add(const Attr& attr, const std::vector<EventId>& ids, uint64_t offset) {
  if (events_.size() == kMostEvents) return Fail("more than the limit of {} events", kMostEvents);
  Event& event = events_.emplace_back(Event::Of(attr, {}, EventName(attr)));
  event.index = static_cast<uint32_t>(events_.size() - 1);
  event.offset = offset;
  for (const EventId id : ids) AddId(event.index, id);
  slots_.push_back(&event);
  named_.push_back(false);
  return {};
}

void EventTable::AddId(uint64_t index, EventId id) {
  if (index >= events_.size()) return;
  events_[index].ids.push_back(id);
  by_id_[id] = static_cast<EventSlot>(index + 1);
  recent_[Raw(id) % recent_.size()] = {};
}

void EventTable::NameFrom(const std::vector<EventDescription>& descriptions) {
  for (size_t i = 0; i < std::min(descriptions.size(), events_.size()); ++i) {
    if (named_[i] || descriptions[i].name.empty()) continue;
    events_[i].name = descriptions[i].name;
    named_[i] = true;
  }
}

void EventTable::NameFrom(const TracingData& tracing) {
  std::unordered_map<uint64_t, const TracepointFormat*> formats;
  for (const TracepointFormat& format : tracing.formats) {
    if (const std::optional<uint64_t> id = format.id()) formats.emplace(*id, &format);
  }
  for (Event& event : events_) {
    if (named_[event.index] || event.attr.type != EventType::kTracepoint) continue;
    const auto found = formats.find(event.attr.config);
    if (found == formats.end()) continue;
    event.name = fmt::format("{}:{:.255}", found->second->system, found->second->name());
  }
}

void EventTable::Rename(EventId id, std::string name) {
  const EventSlot slot = events_.size() == 1 ? 1 : Find(id);
  if (slot == 0) return;
  events_[slot - 1].name = std::move(name);
  named_[slot - 1] = true;
}

EventSlot EventTable::Find(EventId id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? 0 : found->second;
}

EventSlot EventTable::FindAmongSeveral(const RecordView& record) {
  const SampleLayout& layout = slots_[1]->layout;
  const size_t size = record.body.size();
  size_t offset = 0;
  if (record.type == RecordType::kSample) {
    if (!layout.sample_id_offset || *layout.sample_id_offset + sizeof(EventId) > size) return 0;
    offset = *layout.sample_id_offset;
  } else {
    // With no id in it, any event's layout decodes the record.
    if (!layout.trailer_id_offset) return 1;
    if (*layout.trailer_id_offset > size) return 0;
    offset = size - *layout.trailer_id_offset;
  }
  const auto id = Load<EventId>(&record.body[offset], record.order);
  if (id == EventId{}) return 1;  // A record that the tool made up.
  Recent& recent = recent_[Raw(id) % recent_.size()];
  if (recent.id != id) recent = {id, Find(id)};
  return recent.slot;
}

}  // namespace perfrig
