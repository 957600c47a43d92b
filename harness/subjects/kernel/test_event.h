// An open event and its ring, as a case uses them. A call that fails ends the case, except for
// those that return an Errno.
#pragma once

#include <optional>
#include <vector>

#include "harness/core/abi/records.h"
#include "harness/core/record/ring_buffer.h"
#include "harness/subjects/kernel/require.h"
#include "harness/subjects/kernel/task.h"
#include "harness/suite/case_context.h"

namespace perfrig {

// A record's body, with the rest of the record beside its fields.
template <typename Body>
struct Seen : Body {
  Misc misc;
  SampleId trailer;
};

template <typename Body>
std::vector<Seen<Body>> Only(const std::vector<Record>& records) {
  std::vector<Seen<Body>> found;
  for (const Record& record : records) {
    if (const Body* body = record.As<Body>())
      found.push_back({*body, record.misc, record.sample_id});
  }
  return found;
}

// Such as "COMM SAMPLE EXIT".
std::string TypesOf(const std::vector<Record>& records);

class TestEvent {
 public:
  TestEvent(OpenedEvent event, CaseContext& context);
  TestEvent(TestEvent&& other) noexcept;
  ~TestEvent();

  const OpenedEvent& opened() const { return event_; }
  EventFd fd() const { return event_.fd(); }
  EventId Id() const;
  void Close() { event_.Close(); }

  void Enable(IoctlScope scope = IoctlScope::kEvent) const;
  void Disable(IoctlScope scope = IoctlScope::kEvent) const;
  void Reset(IoctlScope scope = IoctlScope::kEvent) const;
  void Refresh(int overflows) const;
  void SetPeriod(uint64_t period) const;
  void Pause(bool paused) const;
  Errno TryIoctl(unsigned long request, uintptr_t argument = 0) const;
  Errno TrySetPeriod(uint64_t period) const;
  Errno TrySetOutput(EventFd owner) const;
  Errno TrySetFilter(const std::string& filter) const;
  Errno TryModify(const Attr& attr) const;

  CounterReading Read() const;
  uint64_t Count() const;
  // Of the whole group, with ReadField::kGroup.
  std::vector<uint64_t> Counts() const;

  // What poll(2) says at once.
  int Poll() const;
  // Has overflows signalled to `owner`. Zero asks for the default, a plain SIGIO.
  void SignalTo(const Task& owner, int signal = OverflowSignal()) const;

  void Map(size_t data_pages, RingBuffer::Mode mode = RingBuffer::Mode::kKeep);
  Errno TryMap(const MapArguments& arguments) const;
  void Unmap() { ring_.reset(); }
  RingBuffer& ring() { return ring_.value(); }

  // The ring's unread records, in this event's layout. Their text and arrays live as long as this
  // object. A record with a byte more, or other, than its fields account for fails the case.
  std::vector<Record> Drain();
  // All that a backward ring holds, the newest first.
  std::vector<Record> ReadBackward();

  // Drains the ring, and keeps the records of one type.
  template <typename Body>
  std::vector<Seen<Body>> Take() {
    return Only<Body>(Drain());
  }
  std::vector<Seen<Sample>> Samples();
  // The same, where there has to be exactly one.
  template <typename Body>
  Seen<Body> TakeOne() {
    return Take<Body>(1).front();
  }
  template <typename Body>
  std::vector<Seen<Body>> Take(size_t exactly) {
    const std::vector<Record> records = Drain();
    RequireCount(records, Body::kType, exactly);
    return Only<Body>(records);
  }

 private:
  static void RequireCount(const std::vector<Record>& records, RecordType type, size_t count);
  std::vector<Record> Decode(RingRecords copied);

  OpenedEvent event_;
  CaseContext* context_;
  std::optional<RingBuffer> ring_;
  std::vector<RingRecords> copies_;
};

}  // namespace perfrig
