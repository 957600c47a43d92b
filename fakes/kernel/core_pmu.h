// The mock kernel's hardware counters: which events a core PMU takes, and how many at a time.
#pragma once

#include <set>

#include "fakes/kernel/faults.h"
#include "fakes/kernel/hardware.h"
#include "harness/core/abi/attr.h"

namespace perfrig {

// What a hardware event counts, and where.
struct PmuBinding {
  const PmuModel* pmu = nullptr;
  const PmuEventModel* event = nullptr;  // Null for a raw code that the model has no event for.
  double factor = 1;                     // The event's own, and what any fault does to it.
};

// Finds the PMU and event that an attr means. An error has the errno that Linux gives.
Result<PmuBinding> BindToPmu(const HardwareModel& hardware, const Attr& attr, Cpu cpu,
                             const Faults& faults);

// The counters of one CPU, handed out first come, first served.
class CounterPool {
 public:
  // False if none is left that can count this event.
  bool Take(const PmuBinding& binding);
  bool empty() const { return general_ == 0 && fixed_.empty(); }

 private:
  size_t general_ = 0;
  std::set<const PmuEventModel*> fixed_;
};

// How much of `work` the event counts.
uint64_t AmountCounted(const PmuBinding& binding, const Work& work);

}  // namespace perfrig
