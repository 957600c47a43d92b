// Every event of the mock kernel: who is related to whom, and which are on a CPU.
#pragma once

#include <functional>
#include <list>

#include "fakes/kernel/record_output.h"

namespace perfrig {

class MockEventTable {
 public:
  explicit MockEventTable(const Faults& faults) : faults_(faults) {}

  // Gives the event its id, and links it to its leader and its parent.
  MockEvent& Add(MockEvent event);
  // Frees the event and its children. Its siblings go on alone.
  void Remove(MockEvent& event);

  // Copies the groups of `parent` that pass on to `child`.
  void Inherit(const MockTask& parent, MockTask& child);
  // Ends an event whose task exits or execs. A copy hands its tally to its parent and is freed.
  void Retire(MockEvent& event, const Moment& moment);

  // In the order in which they get counters.
  std::vector<MockEvent*> Where(const std::function<bool(const MockEvent&)>& wanted);
  std::vector<MockEvent*> OfTask(const MockTask& task);
  // The events that go with a running task: its own, and those of its CPU.
  std::vector<MockEvent*> Around(const MockTask& running);
  // Those of them that are enabled and not tied to another CPU.
  std::vector<MockEvent*> Watching(const MockTask& running);

  // Decides afresh which of the events around a running task are active.
  void Schedule(const MockTask& running);
  void Deschedule(const MockTask& leaving);
  // If groups are waiting for counters, sends the first that has some to the back of the queue.
  void Rotate(const MockTask& running);

 private:
  bool MayRunOn(const MockEvent& event, Cpu cpu) const;
  void Activate(MockEvent& leader, bool active);
  void LeaveGroup(MockEvent& event);

  const Faults& faults_;
  std::list<MockEvent> events_;
  uint64_t last_id_ = 100;
};

}  // namespace perfrig
