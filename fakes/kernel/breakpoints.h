// The mock kernel's debug registers, which follow x86-64's rules.
#pragma once

#include "fakes/kernel/event_table.h"

namespace perfrig {

// Whether a register can watch what the attr describes.
Result<void> CheckBreakpoint(const Attr& attr, const MockTask& caller);

// Whether a register is free on every CPU that `wanted` could run on.
Result<void> CheckBreakpointSlots(const MockEvent& wanted, MockEventTable& events, int cpus,
                                  const Faults& faults);

bool BreakpointCatches(const Attr& attr, const MemoryAccess& access);

}  // namespace perfrig
