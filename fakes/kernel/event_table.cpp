#include "fakes/kernel/event_table.h"

#include <algorithm>

namespace perfrig {
namespace {

// The members that need a hardware counter when the group runs.
std::vector<MockEvent*> HardwareMembers(MockEvent& leader) {
  std::vector<MockEvent*> members = leader.Group();
  std::erase_if(members, [](const MockEvent* member) {
    return member->source != EventSource::kHardware || !member->enabled();
  });
  return members;
}

bool PmuServes(MockEvent& leader, Cpu cpu) {
  const std::vector<MockEvent*> members = HardwareMembers(leader);
  return members.empty() || members.front()->binding.pmu->Covers(cpu);
}

// Shares one CPU's counters among groups, in the order of their priority.
class Placement {
 public:
  bool Place(MockEvent& leader, bool exclusive) {
    const std::vector<MockEvent*> members = HardwareMembers(leader);
    if (members.empty()) return true;
    CounterPool trial = pool_;
    const bool fits = !closed_ && (!exclusive || pool_.empty()) &&
                      std::all_of(members.begin(), members.end(),
                                  [&](MockEvent* member) { return trial.Take(member->binding); });
    if (fits) pool_ = trial;
    // Linux tries no further flexible group after one that did not fit.
    closed_ |= fits ? exclusive : !leader.attr.pinned;
    return fits;
  }

 private:
  CounterPool pool_;
  bool closed_ = false;
};

}  // namespace

MockEvent& MockEventTable::Add(MockEvent event) {
  MockEvent& added = events_.emplace_back(std::move(event));
  added.id = EventId{++last_id_};
  if (added.leader != nullptr) added.leader->siblings.push_back(&added);
  if (added.parent != nullptr) added.parent->children.push_back(&added);
  return added;
}

void MockEventTable::LeaveGroup(MockEvent& event) {
  if (event.leader != nullptr) std::erase(std::exchange(event.leader, nullptr)->siblings, &event);
  for (MockEvent* sibling : std::exchange(event.siblings, {})) sibling->leader = nullptr;
}

void MockEventTable::Remove(MockEvent& event) {
  while (!event.children.empty()) Remove(*event.children.back());
  LeaveGroup(event);
  if (event.parent != nullptr) std::erase(event.parent->children, &event);
  events_.remove_if([&](const MockEvent& other) { return &other == &event; });
}

void MockEventTable::Inherit(const MockTask& parent, MockTask& child) {
  const bool thread = child.pid == parent.pid || faults_.Has("inherit-thread-ignored");
  for (MockEvent* leader : OfTask(parent)) {
    if (leader->leader != nullptr || !leader->attr.inherit) continue;
    if (leader->attr.inherit_thread && !thread) continue;
    MockEvent* new_leader = nullptr;
    for (MockEvent* member : leader->Group()) {
      MockEvent& copy = Add({.attr = member->primary().attr,
                             .source = member->source,
                             .binding = member->binding,
                             .task = &child,
                             .cpu = member->cpu,
                             .state = member->enabled() ? EventState::kInactive : EventState::kOff,
                             .leader = new_leader,
                             .parent = &member->primary()});
      copy.SetPeriod(copy.parent->overflow.period, faults_);
      if (new_leader == nullptr) new_leader = &copy;
    }
  }
}

void MockEventTable::Retire(MockEvent& event, const Moment& moment) {
  if (event.parent == nullptr) {
    event.state = EventState::kExited;
    return;
  }
  LeaveGroup(event);
  if (event.attr.inherit_stat && !faults_.Has("no-read-record")) {
    WriteRecord(event, moment, {}, ReadRecord{moment.task.pid, moment.task.tid, event.ReadAlone()});
  }
  event.parent->departed += event.own;
  Remove(event);
}

std::vector<MockEvent*> MockEventTable::Where(const std::function<bool(const MockEvent&)>& wanted) {
  std::vector<MockEvent*> found;
  for (MockEvent& event : events_) {
    if (event.state != EventState::kExited && wanted(event)) found.push_back(&event);
  }
  return found;
}

std::vector<MockEvent*> MockEventTable::OfTask(const MockTask& task) {
  return Where([&](const MockEvent& event) { return event.task == &task; });
}

std::vector<MockEvent*> MockEventTable::Around(const MockTask& running) {
  return Where([&](const MockEvent& event) {
    return event.task == nullptr ? event.cpu == running.cpu : event.task == &running;
  });
}

std::vector<MockEvent*> MockEventTable::Watching(const MockTask& running) {
  std::vector<MockEvent*> events = Around(running);
  std::erase_if(events, [&](const MockEvent* event) {
    return !event->enabled() || !MayRunOn(*event, running.cpu);
  });
  return events;
}

bool MockEventTable::MayRunOn(const MockEvent& event, Cpu cpu) const {
  return event.cpu == Cpu::kNone || event.cpu == cpu || faults_.Has("cpu-filter-ignored");
}

void MockEventTable::Activate(MockEvent& leader, bool active) {
  for (MockEvent* member : leader.Group()) {
    if (!member->enabled()) continue;
    const bool runs = active || (member != &leader && faults_.Has("sibling-ignores-leader"));
    if (runs && member->state != EventState::kActive && !faults_.Has("user-page-stale")) {
      member->UpdateUserPage();
    }
    member->state = runs ? EventState::kActive : EventState::kInactive;
  }
}

void MockEventTable::Schedule(const MockTask& running) {
  std::vector<MockEvent*> leaders = Around(running);
  std::erase_if(leaders, [](const MockEvent* event) { return event->leader != nullptr; });
  // Pinned groups first, and the CPU's before the task's.
  std::stable_sort(leaders.begin(), leaders.end(), [](const MockEvent* a, const MockEvent* b) {
    return std::pair(!a->attr.pinned, a->task != nullptr) <
           std::pair(!b->attr.pinned, b->task != nullptr);
  });
  Placement placement;
  for (MockEvent* leader : leaders) {
    const bool wanted =
        leader->enabled() && MayRunOn(*leader, running.cpu) && PmuServes(*leader, running.cpu);
    const bool placed = wanted && placement.Place(*leader, leader->attr.exclusive &&
                                                               !faults_.Has("exclusive-ignored"));
    if (wanted && !placed && leader->attr.pinned) leader->state = EventState::kError;
    Activate(*leader, placed);
  }
}

void MockEventTable::Deschedule(const MockTask& leaving) {
  for (MockEvent* event : OfTask(leaving)) {
    if (event->state == EventState::kActive) event->state = EventState::kInactive;
  }
}

void MockEventTable::Rotate(const MockTask& running) {
  const MockEvent* first_served = nullptr;
  bool waiting = false;
  for (MockEvent* event : Watching(running)) {
    if (event->leader != nullptr || event->attr.pinned || HardwareMembers(*event).empty()) continue;
    if (event->state != EventState::kActive) {
      waiting |= PmuServes(*event, running.cpu);
    } else if (first_served == nullptr) {
      first_served = event;
    }
  }
  if (!waiting || first_served == nullptr) return;
  events_.splice(events_.end(), events_,
                 std::find_if(events_.begin(), events_.end(),
                              [&](const MockEvent& event) { return &event == first_served; }));
  Schedule(running);
}

}  // namespace perfrig
