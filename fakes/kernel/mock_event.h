// One event of the mock kernel, and its relatives.
//
//   leader --- siblings        A group is scheduled as one.
//     |           |
//   children   children        Copies in the tasks that inherited it. They write to their parent's
//                              ring, and hand it their tally when they go.
#pragma once

#include "fakes/kernel/core_pmu.h"
#include "fakes/kernel/mock_ring.h"
#include "fakes/kernel/mock_task.h"
#include "harness/core/abi/counter_reading.h"

namespace perfrig {

enum class EventState : uint8_t {
  kExited,    // Its task has gone.
  kError,     // Pinned, and found no counter.
  kOff,       // Disabled.
  kInactive,  // Enabled, but not on a CPU.
  kActive,
};

enum class EventSource : uint8_t { kSoftware, kClock, kBreakpoint, kTracepoint, kHardware };

struct Tally {
  Tally& operator+=(const Tally& other);

  uint64_t count = 0;
  uint64_t enabled = 0;
  uint64_t running = 0;
};

// The progress towards the next overflow.
struct OverflowState {
  uint64_t period = 0;
  uint64_t left = 0;
  uint64_t last_time = 0;
  uint64_t total = 0;
  uint64_t this_tick = 0;
  int64_t allowed = 0;  // What IOC_REFRESH has granted. Zero: no limit.
  bool throttled = false;
};

// What fcntl has set up.
struct SignalRoute {
  int fd = -1;
  bool on = false;
  int number = 0;  // Zero: a plain SIGIO.
  MockTask* owner = nullptr;
};

struct MockEvent {
  // The event that the user opened: this one, or the one that it was inherited from.
  MockEvent& primary() { return parent != nullptr ? *parent : *this; }
  const MockEvent& primary() const { return parent != nullptr ? *parent : *this; }
  MockEvent& head() { return leader != nullptr ? *leader : *this; }
  // The whole group that it belongs to, leader first.
  std::vector<MockEvent*> Group();
  // Itself and its children.
  std::vector<MockEvent*> Family();

  bool sampling() const { return attr.sample_period != 0; }
  bool enabled() const { return state >= EventState::kInactive; }
  bool Excludes(CpuMode mode, const Faults& faults) const;

  // Starts a whole period of this length.
  void SetPeriod(uint64_t period, const Faults& faults);

  // As read(2) has it: summed over the children.
  CounterReading ReadFamily(const Faults& faults);
  // As a sample or a READ record has it: this copy alone.
  CounterReading ReadAlone();
  // Refreshes the counts in the user page, if there is one.
  void UpdateUserPage();
  // What rdpmc gives, for an event whose user page names a counter.
  uint64_t CounterRegister() const;

  Attr attr;
  EventId id{};
  EventSource source = EventSource::kSoftware;
  PmuBinding binding;
  bool readable_by_user = false;
  MockTask* task = nullptr;  // Null: every task on `cpu`.
  Cpu cpu = Cpu::kNone;
  MockTask* opener = nullptr;
  EventState state = EventState::kOff;

  MockEvent* leader = nullptr;  // Null in a leader.
  std::vector<MockEvent*> siblings;
  MockEvent* parent = nullptr;
  std::vector<MockEvent*> children;

  Tally own;
  Tally departed;  // Of the children that have gone.
  OverflowState overflow;

  std::shared_ptr<MockRing> ring;
  int mappings = 0;
  uint64_t lost = 0;
  SignalRoute signal;
};

}  // namespace perfrig
