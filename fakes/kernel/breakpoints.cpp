#include "fakes/kernel/breakpoints.h"

#include <algorithm>
#include <map>

#include "fakes/kernel/refusal.h"

namespace perfrig {
namespace {

constexpr size_t kDebugRegisters = 4;
constexpr uint32_t kReadOrWrite = Raw(AccessKind::kRead) | Raw(AccessKind::kWrite);

// The registers that `cpu` needs while it runs `task`, or the busiest task if that is null.
size_t RegistersNeeded(MockEventTable& events, Cpu cpu, const MockTask* task) {
  std::map<const MockTask*, size_t> by_task;
  for (const MockEvent* event : events.Where([&](const MockEvent& any) {
         return any.source == EventSource::kBreakpoint && (any.cpu == Cpu::kNone || any.cpu == cpu);
       })) {
    ++by_task[event->task];
  }
  const size_t cpu_wide = std::exchange(by_task[nullptr], 0);
  if (task != nullptr) return cpu_wide + by_task[task];
  size_t busiest = 0;
  for (const auto& [owner, count] : by_task) busiest = std::max(busiest, count);
  return cpu_wide + busiest;
}

}  // namespace

Result<void> CheckBreakpoint(const Attr& attr, const MockTask& caller) {
  const uint64_t address = attr.config1;
  const uint64_t length = attr.config2;
  if (attr.bp_type == Raw(AccessKind::kExecute)) {
    if (length != sizeof(long)) return Refuse(EINVAL, "an execute breakpoint is a word long");
  } else if (attr.bp_type != Raw(AccessKind::kWrite) && attr.bp_type != kReadOrWrite) {
    return Refuse(EINVAL, "no such breakpoint type");
  } else if (!std::has_single_bit(length) || length > 8 || address % length != 0) {
    return Refuse(EINVAL, "a watchpoint covers 1, 2, 4 or 8 aligned bytes");
  }
  if (static_cast<int64_t>(address) >= 0) return {};
  if (attr.exclude_kernel) return Refuse(EINVAL, "a kernel address, with the kernel excluded");
  if (!caller.privileged) return Refuse(EPERM, "a kernel address needs privilege");
  return {};
}

Result<void> CheckBreakpointSlots(const MockEvent& wanted, MockEventTable& events, int cpus,
                                  const Faults& faults) {
  const size_t registers = kDebugRegisters + faults.Has("extra-breakpoint-slot");
  for (int cpu = 0; cpu < cpus; ++cpu) {
    if (wanted.cpu != Cpu::kNone && wanted.cpu != Cpu{cpu}) continue;
    if (RegistersNeeded(events, Cpu{cpu}, wanted.task) >= registers) {
      return Refuse(ENOSPC, "every debug register is taken");
    }
  }
  return {};
}

bool BreakpointCatches(const Attr& attr, const MemoryAccess& access) {
  if ((attr.bp_type & Raw(access.kind)) == 0) return false;
  const Address start{attr.config1};
  if (access.kind == AccessKind::kExecute) return access.address == start;
  return access.address < start + attr.config2 && start < access.address + access.size;
}

}  // namespace perfrig
