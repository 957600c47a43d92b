#include "fakes/machine/fake_machine.h"

#include <algorithm>

namespace perfrig {
namespace {

constexpr uint64_t kFirstEventId = 101;

template <typename T>
void FillIn(T& field, T unset, T value) {
  if (field == unset) field = value;
}

// Makes a record's body and its trailer agree, wherever only one of them has a value.
template <typename Body>
void Reconcile(Body& body, SampleId& trailer, uint64_t next_time) {
  if constexpr (requires { body.pid; }) {
    FillIn(trailer.pid, Pid::kNone, body.pid);
    FillIn(trailer.tid, Tid::kNone, body.tid);
  }
  if constexpr (requires { body.time; }) FillIn<uint64_t>(trailer.time, 0, body.time);
  FillIn<uint64_t>(trailer.time, 0, next_time);
  FillIn(trailer.cpu, Cpu::kNone, Cpu{0});
  if constexpr (requires { body.time; }) body.time = trailer.time;
  if constexpr (requires { body.cpu; }) {
    FillIn(body.cpu, Cpu::kNone, trailer.cpu);
    trailer.cpu = body.cpu;
  }
}

}  // namespace

Record CopyOf(const FakeRecord& entry, uint32_t copy) {
  Record record = std::get<Record>(entry.content);
  record.sample_id.time += copy * entry.time_step;
  std::visit([&](auto& body) { Reconcile(body, record.sample_id, 0); }, record.body);
  return record;
}

void FakeMachine::AddObject(FakeObject object) {
  if (object.path.empty()) object.path = "/" + object.name;
  std::erase_if(objects_, [&](const FakeObject& old) { return old.name == object.name; });
  objects_.push_back(std::move(object));
}

const FakeObject* FakeMachine::FindObject(std::string_view name) const {
  const auto found = std::ranges::find(objects_, name, &FakeObject::name);
  return found == objects_.end() ? nullptr : &*found;
}

void FakeMachine::Add(Record record, size_t event, SampleType uses) {
  Add({std::move(record), event, uses}, /*timed=*/false);
}

void FakeMachine::Add(FakeRecord entry, bool timed) {
  Record& record = std::get<Record>(entry.content);
  const uint64_t usual_time = timed ? 0 : next_time_;
  std::visit([&](auto& body) { Reconcile(body, record.sample_id, usual_time); }, record.body);
  entry.time_step = timed ? 0 : kTimeStep;
  next_time_ = record.sample_id.time + (entry.copies - 1) * entry.time_step + kTimeStep;
  record_count_ += entry.copies;
  history_.push_back(std::move(entry));
}

void FakeMachine::Add(ToolRecord record) {
  ++record_count_;
  history_.push_back({std::move(record)});
}

void FakeMachine::Comm(Pid pid, std::string comm) {
  Add({CpuMode::kUser, CommRecord{pid, MainThreadOf(pid), Keep(std::move(comm))}});
}

void FakeMachine::Mmap(Pid pid, Address start, uint64_t size, const std::string& object,
                       FileOffset offset) {
  const FakeObject* known = FindObject(object);
  const std::string& path = Keep(known ? known->path : object);
  Add({ModeAt(start), MmapRecord{pid, MainThreadOf(pid), start, size, offset, path}});
}

void FakeMachine::AddSample(Pid pid, Address ip, uint64_t period,
                            const std::vector<uint64_t>& callchain) {
  const SampleType uses = callchain.empty() ? SampleType() : SampleField::kCallchain;
  Add({ModeAt(ip), Sample{.ip = ip,
                          .pid = pid,
                          .tid = MainThreadOf(pid),
                          .period = period,
                          .callchain = Keep(WithContexts(callchain))}},
      0, uses);
}

EventId FakeMachine::IdOf(size_t event) const {
  return events[event].ids.empty() ? EventId{kFirstEventId + event} : events[event].ids[0];
}

std::vector<Event> FakeMachine::RecordedEvents() const {
  std::vector<Event> recorded = events;
  for (const FakeRecord& record : history_) recorded[record.event].attr.sample_type |= record.uses;
  for (size_t i = 0; i < recorded.size(); ++i) {
    Attr& attr = recorded[i].attr;
    if (recorded.size() > 1 && !attr.sample_type.Has(SampleField::kId)) {
      attr.sample_type |= SampleField::kIdentifier;
    }
    if (attr.sample_type.Has(SampleField::kWeightStruct)) {
      attr.sample_type = attr.sample_type.Without(SampleField::kWeight);
    }
    recorded[i].layout = SampleLayout::Of(attr);
    if (recorded[i].ids.empty()) recorded[i].ids = {IdOf(i)};
  }
  return recorded;
}

std::vector<uint64_t> WithContexts(const std::vector<uint64_t>& addresses) {
  std::vector<uint64_t> callchain;
  std::optional<CpuMode> last;
  for (const uint64_t address : addresses) {
    const CpuMode mode = ModeAt(Address{address});
    if (std::exchange(last, mode) != mode) {
      callchain.push_back(
          Raw(mode == CpuMode::kKernel ? CallchainContext::kKernel : CallchainContext::kUser));
    }
    callchain.push_back(address);
  }
  return callchain;
}

}  // namespace perfrig
