#include "fakes/kernel/core_pmu.h"

#include <algorithm>

#include "fakes/kernel/refusal.h"

namespace perfrig {
namespace {

constexpr int kPmuTypeShift = 32;

bool IsGeneric(const Attr& attr) {
  return attr.type == EventType::kHardware || attr.type == EventType::kCache;
}

const PmuModel* FindPmu(const HardwareModel& hardware, const Attr& attr, Cpu cpu) {
  EventType type = attr.type;
  if (IsGeneric(attr)) {
    const auto extended = static_cast<uint32_t>(attr.config >> kPmuTypeShift);
    type = extended == 0 ? EventType::kRaw : EventType{extended};
  }
  for (const PmuModel& pmu : hardware.pmus) {
    if (pmu.type == type) return &pmu;
  }
  // No Arm PMU has the raw type. Each is asked in turn, and the first that has the CPU takes it.
  for (const PmuModel& pmu : hardware.pmus) {
    if (type == EventType::kRaw && (cpu == Cpu::kNone || pmu.Covers(cpu))) return &pmu;
  }
  return nullptr;
}

const PmuEventModel* FindEvent(const PmuModel& pmu, const Attr& attr) {
  const auto number = static_cast<uint32_t>(attr.config);
  for (const PmuEventModel& event : pmu.events) {
    const bool match = attr.type == EventType::kHardware ? event.generic == number
                       : attr.type == EventType::kCache
                           ? event.cache == number
                           : event.config == (attr.config & pmu.event_mask);
    if (match) return &event;
  }
  return nullptr;
}

double FactorOf(const PmuEventModel& event, const Faults& faults) {
  if (event.counts != Quantity::kInstructions) return event.factor;
  if (faults.Has("counter-stuck-at-zero")) return 0;
  return event.factor * (faults.Has("instructions-overcounted") ? 1.005 : 1);
}

}  // namespace

bool PmuModel::Covers(Cpu cpu) const {
  return cpus.empty() || std::find(cpus.begin(), cpus.end(), cpu) != cpus.end();
}

Result<PmuBinding> BindToPmu(const HardwareModel& hardware, const Attr& attr, Cpu cpu,
                             const Faults& faults) {
  const PmuModel* pmu = FindPmu(hardware, attr, cpu);
  if (pmu == nullptr || faults.Has("hardware-events-refused"))
    return Refuse(ENOENT, "no PMU has this type");
  if (IsGeneric(attr) && faults.Has("wrong-pmu")) pmu = &hardware.pmus.front();
  if (cpu != Cpu::kNone && !pmu->Covers(cpu)) return Refuse(ENOENT, "the CPU has another PMU");
  const PmuEventModel* event = FindEvent(*pmu, attr);
  if (event == nullptr && IsGeneric(attr)) return Refuse(ENOENT, "the PMU lacks this event");
  if (attr.precise_ip > pmu->max_precise) return Refuse(EOPNOTSUPP, "the PMU is not that precise");
  if (attr.precise_ip != 0 && attr.sample_period == 0) {
    return Refuse(EINVAL, "only a sampling event can be precise");
  }
  if (attr.sample_type.Has(SampleField::kBranchStack) && pmu->branch_records == 0) {
    return Refuse(EOPNOTSUPP, "the PMU records no branches");
  }
  if (attr.sample_type.Has(SampleField::kBranchStack) &&
      attr.branch_sample_type.Has(BranchOption::kCounters)) {
    return Refuse(EOPNOTSUPP, "the PMU logs no counters with its branches");
  }
  const bool dead = pmu != &hardware.pmus.front() && faults.Has("dead-e-core");
  return PmuBinding{pmu, event, event == nullptr || dead ? 0 : FactorOf(*event, faults)};
}

bool CounterPool::Take(const PmuBinding& binding) {
  const bool has_fixed = binding.event != nullptr && binding.event->fixed_counter;
  if (has_fixed && fixed_.insert(binding.event).second) return true;
  if (general_ == binding.pmu->counters) return false;
  ++general_;
  return true;
}

uint64_t AmountCounted(const PmuBinding& binding, const Work& work) {
  if (binding.event == nullptr) return 0;
  return static_cast<uint64_t>(static_cast<double>(work[binding.event->counts]) * binding.factor);
}

}  // namespace perfrig
