// A machine that never ran: its files, its events and their history. What any reader should make
// of it is known by construction.
#pragma once

#include <map>
#include <memory>

#include "fakes/objects/fake_object.h"
#include "harness/core/abi/records.h"
#include "harness/core/perfdata/tool_records.h"

namespace perfrig {

inline constexpr SampleType kUsualSampleFields = SampleField::kIp | SampleField::kTid |
                                                 SampleField::kTime | SampleField::kCpu |
                                                 SampleField::kPeriod;

// Cycles, sampled with the usual fields.
inline constexpr Attr kUsualAttr = {
    .sample_period = 1, .sample_type = kUsualSampleFields, .sample_id_all = 1};

struct FakeRecord {
  std::variant<Record, ToolRecord> content;
  size_t event = 0;
  SampleType uses;  // Fields that its event is to have, besides those in its attr.
  uint32_t copies = 1;
  uint64_t time_step = 0;  // From each copy to the next.
};

// One of the copies of an entry that holds a kernel's record, counted from 0.
Record CopyOf(const FakeRecord& entry, uint32_t copy);

// Copies are cheap and independent.
class FakeMachine {
 public:
  // The time of the first record, and the gap to each next one that gives none.
  static constexpr uint64_t kFirstTime = 1'000'000'000;
  static constexpr uint64_t kTimeStep = 1000;

  // Replaces any object of the same name. Its path is "/NAME" unless it has one.
  void AddObject(FakeObject object);
  const FakeObject* FindObject(std::string_view name) const;

  // Appends a kernel's record. What it leaves out of its sample_id is taken from its body, and a
  // time of zero is the next one. What it views must be static, or come from Keep().
  void Add(Record record, size_t event = 0, SampleType uses = {});
  // The same for each of the entry's copies. If it is `timed`, even a time of zero stays.
  void Add(FakeRecord entry, bool timed);
  void Add(ToolRecord record);

  // The commonest records, of a process's main thread. `object` is a name, or else a path.
  void Comm(Pid pid, std::string comm);
  void Mmap(Pid pid, Address start, uint64_t size, const std::string& object,
            FileOffset offset = {});
  void AddSample(Pid pid, Address ip, uint64_t period = 1,
                 const std::vector<uint64_t>& callchain = {});

  // Keeps `value` for as long as this machine or a copy of it lives.
  template <typename T>
  const T& Keep(T value) {
    return *static_cast<const T*>(
        kept_.emplace_back(std::make_shared<const T>(std::move(value))).get());
  }

  // The id of an event's records. One that was given none has 101, 102... by its place.
  EventId IdOf(size_t event) const;
  // The events as a recording has them: with ids, and the sample fields that their records use.
  std::vector<Event> RecordedEvents() const;

  const std::vector<FakeObject>& objects() const { return objects_; }
  const std::vector<FakeRecord>& history() const { return history_; }
  size_t record_count() const { return record_count_; }

  std::vector<Event> events = {Event::Of(kUsualAttr)};
  Features features;
  std::map<std::string, std::string> files;  // Others, such as sources: the text of each path.

 private:
  std::vector<FakeObject> objects_;
  std::vector<FakeRecord> history_;
  std::vector<std::shared_ptr<const void>> kept_;
  size_t record_count_ = 0;
  uint64_t next_time_ = kFirstTime;
};

// The mode of code at `address`: the upper half of the address space is the kernel's.
constexpr CpuMode ModeAt(Address address) {
  return Raw(address) >> 63 ? CpuMode::kKernel : CpuMode::kUser;
}

// A callchain of these addresses, with a context wherever the address space changes.
std::vector<uint64_t> WithContexts(const std::vector<uint64_t>& addresses);

}  // namespace perfrig
