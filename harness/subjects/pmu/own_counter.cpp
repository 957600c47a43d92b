#include "harness/subjects/pmu/own_counter.h"

#include <atomic>

#include "harness/core/record/proc_text.h"

namespace perfrig {
namespace {

// On arm64 the administrator has to allow it, and each event has to ask.
TestEvent OpenReadable(TestCore& core) {
  KernelRig& rig = core.rig();
  if (rig.context().settings().disposable_kernel &&
      KernelSetting(rig.kernel(), "perf_user_access") == 0) {
    rig.SetSysctl("perf_user_access", 1);
  }
  rig.self().MoveTo(core.type().cpu);
  Attr attr = core.Parse("instructions:uD");
  attr.disabled = 1;
  if (const std::optional<Pmu>& pmu = core.type().pmu) {
    if (const auto format = Require("read a format", pmu->FindFormat("rdpmc")))
      format->Set(attr, 1);
  }
  return core.Open(attr, rig.self());
}

}  // namespace

OwnCounter::OwnCounter(TestCore& core) : rig_(core.rig()), event_(OpenReadable(core)) {
  event_.Map(0);
  event_.Enable();
}

std::optional<uint64_t> OwnCounter::TryRead() {
  const volatile perf_event_mmap_page& page = event_.ring().page();
  for (;;) {
    const uint32_t sequence = page.lock;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    std::optional<uint64_t> count;
    if (const uint32_t index = page.index; page.cap_user_rdpmc && index != 0) {
      const int unused_bits = 64 - page.pmc_width;
      const uint64_t raw = rig_.ReadCounterRegister(index - 1);
      count = page.offset + (static_cast<int64_t>(raw << unused_bits) >> unused_bits);
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (page.lock == sequence) return count;
  }
}

uint64_t OwnCounter::Read() {
  if (const auto count = TryRead()) return *count;
  ReadUndisturbed(event_);
  AbandonCase("the event is running, but its user page names no counter");
}

}  // namespace perfrig
