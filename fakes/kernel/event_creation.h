// From an accepted attr and a target to a mock event, or to the reason why there can be none.
#pragma once

#include "fakes/kernel/mock_machine.h"

namespace perfrig {

struct EventRequest {
  Attr attr;
  MockTask* task = nullptr;  // Null: every task on `cpu`.
  Cpu cpu = Cpu::kNone;
  MockEvent* leader = nullptr;
};

// The event is not yet in the machine's table.
Result<MockEvent> CreateEvent(const EventRequest& request, MockTask& caller, MockMachine& machine);

// Sends the event's records to the ring of `output`, or nowhere if that is null.
Result<void> RedirectOutput(MockEvent& event, const MockEvent* output, const Faults& faults);

}  // namespace perfrig
