#include "harness/subjects/kernel/test_event.h"

#include <fcntl.h>

#include <algorithm>

#include "harness/suite/abi_items.h"

namespace perfrig {
namespace {

constexpr size_t kMostTypesShown = 20;

// Encoding it again gives the same bytes unless some are surplus, or padding is not zero.
Result<Record> DecodeExactly(const SampleLayout& layout, const RecordView& view) {
  Record record = PERFRIG_TRY(DecodeRecord(layout, view));
  ByteWriter again;
  PERFRIG_TRY(EncodeRecord(layout, record, again));
  const Bytes body = again.bytes().subspan(sizeof(RecordHeader));
  if (body.size() != view.body.size()) {
    return Fail("a {} has a body of {} bytes, but its fields take {}", RecordTypeName(view.type),
                view.body.size(), body.size());
  }
  if (AsText(body) != AsText(view.body)) {
    return Fail("a {} has padding that is not zero", RecordTypeName(view.type));
  }
  return record;
}

}  // namespace

std::string TypesOf(const std::vector<Record>& records) {
  std::string types;
  for (size_t i = 0; i < std::min(records.size(), kMostTypesShown); ++i) {
    types += fmt::format("{}{}", i == 0 ? "" : " ", RecordTypeName(records[i].type()));
  }
  return records.size() > kMostTypesShown ? types + " ..." : types;
}

TestEvent::TestEvent(OpenedEvent event, CaseContext& context)
    : event_(std::move(event)), context_(&context) {}
TestEvent::TestEvent(TestEvent&& other) noexcept = default;
TestEvent::~TestEvent() = default;

EventId TestEvent::Id() const { return Require("get an event's id", event_.Id()); }

void TestEvent::Enable(IoctlScope scope) const { Require("enable an event", event_.Enable(scope)); }

void TestEvent::Disable(IoctlScope scope) const {
  Require("disable an event", event_.Disable(scope));
}

void TestEvent::Reset(IoctlScope scope) const { Require("reset an event", event_.Reset(scope)); }

void TestEvent::Refresh(int overflows) const {
  Require("refresh an event", event_.Refresh(overflows));
}

void TestEvent::SetPeriod(uint64_t period) const {
  Require("set a period", event_.SetPeriod(period));
}

void TestEvent::Pause(bool paused) const { Require("pause a ring", event_.PauseOutput(paused)); }

Errno TestEvent::TryIoctl(unsigned long request, uintptr_t argument) const {
  return Errno::Of(event_.Ioctl(request, argument));
}

Errno TestEvent::TrySetPeriod(uint64_t period) const { return Errno::Of(event_.SetPeriod(period)); }

Errno TestEvent::TrySetOutput(EventFd owner) const { return Errno::Of(event_.SetOutput(owner)); }

Errno TestEvent::TrySetFilter(const std::string& filter) const {
  return Errno::Of(event_.SetFilter(filter));
}

Errno TestEvent::TryModify(const Attr& attr) const {
  return Errno::Of(event_.ModifyAttributes(attr));
}

CounterReading TestEvent::Read() const { return Require("read an event", event_.Read()); }

uint64_t TestEvent::Count() const { return Require("read an event", event_.Count()); }

std::vector<uint64_t> TestEvent::Counts() const {
  std::vector<uint64_t> counts;
  for (const CounterValue& member : Read().values) counts.push_back(member.value);
  return counts;
}

int TestEvent::Poll() const { return Require("poll an event", event_.Poll()); }

void TestEvent::SignalTo(const Task& owner, int signal) const {
  Kernel& kernel = event_.kernel();
  Require("choose a signal's owner", kernel.Fcntl(fd(), F_SETOWN, Raw(owner.pid())));
  Require("choose a signal", kernel.Fcntl(fd(), F_SETSIG, signal));
  Require("turn signals on", kernel.Fcntl(fd(), F_SETFL, O_ASYNC));
}

void TestEvent::Map(size_t data_pages, RingBuffer::Mode mode) {
  ring_ = Require("map a ring", RingBuffer::Map(event_, data_pages, mode));
}

Errno TestEvent::TryMap(const MapArguments& arguments) const {
  const Result<std::span<std::byte>> mapping = event_.kernel().Map(fd(), arguments);
  if (mapping) Require("unmap a ring", event_.kernel().Unmap(*mapping));
  return Errno::Of(mapping);
}

std::vector<Record> TestEvent::Drain() { return Decode(Require("read a ring", ring().Drain())); }

std::vector<Record> TestEvent::ReadBackward() {
  return Decode(Require("read a backward ring", ring().ReadBackward()));
}

std::vector<Seen<Sample>> TestEvent::Samples() { return Take<Sample>(); }

std::vector<Record> TestEvent::Decode(RingRecords copied) {
  const SampleLayout layout = SampleLayout::Of(event_.attr());
  std::vector<Record> records;
  for (const RecordView& view : copies_.emplace_back(std::move(copied))) {
    records.push_back(Require("decode a record", DecodeExactly(layout, view)));
    MarkRecord(*context_, view.type);
  }
  return records;
}

void TestEvent::RequireCount(const std::vector<Record>& records, RecordType type, size_t count) {
  const size_t found = std::count_if(records.begin(), records.end(),
                                     [&](const Record& record) { return record.type() == type; });
  if (found == count) return;
  AbandonCase(fmt::format("{} records\n  expected  {}\n  actual    {}\n  the ring held [{}]",
                          RecordTypeName(type), count, found, TypesOf(records)));
}

}  // namespace perfrig
