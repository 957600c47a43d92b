// What the mock kernel demands of an attr, whatever its target. The rules are Linux 6.12's.
#pragma once

#include "fakes/kernel/mock_machine.h"

namespace perfrig {

// Copies an attr from the caller, with its defaults filled in, if it is well formed.
Result<Attr> AcceptAttr(Attr* given, const MockMachine& machine);

// Whether the caller may see what the attr asks for.
Result<void> CheckAttrPermissions(const Attr& attr, bool every_task, const MockTask& caller,
                                  const MockMachine& machine);

// Whether `value` is a valid period, or with attr.freq a valid frequency.
Result<void> CheckPeriod(const Attr& attr, uint64_t value, const PerfSysctls& sysctls);

// Whether two events time their records by the same clock.
bool SameClock(const Attr& a, const Attr& b, const Faults& faults);

}  // namespace perfrig
