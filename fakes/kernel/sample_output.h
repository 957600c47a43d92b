// The mock kernel's samples.
#pragma once

#include "fakes/kernel/record_output.h"

namespace perfrig {

// What made an event overflow.
struct Trigger {
  Address address{};           // The data address, for an event that has one.
  uint64_t page_size = 0;      // Zero if nothing is mapped there yet.
  const Work* work = nullptr;  // For a hardware event.
};

// Writes a sample of where the moment's task is.
void WriteSample(MockEvent& event, const Moment& moment, const Trigger& trigger, uint64_t period);

}  // namespace perfrig
