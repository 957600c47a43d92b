// How the mock kernel's records reach a ring, and its reader.
#pragma once

#include "fakes/kernel/mock_event.h"
#include "harness/core/abi/records.h"

namespace perfrig {

// When, and in which task, something happens.
struct Moment {
  uint64_t time = 0;
  MockTask& task;
  const Faults& faults;
};

// What a POSIX clock shows at virtual time `time`. Each clock has an offset of its own.
uint64_t ClockTime(clockid_t clock, uint64_t time);

// Who, when and where, by the event's own clock and ids.
SampleId IdentityOf(const MockEvent& event, const Moment& moment);

// Adds the trailer and writes the record, or counts it as lost.
void WriteRecord(MockEvent& event, const Moment& moment, Misc misc, RecordBody body);

// Sends the signal that fcntl asked for, if any. `code` is POLL_IN or POLL_HUP.
void SignalOwner(MockEvent& event, int code);

}  // namespace perfrig
