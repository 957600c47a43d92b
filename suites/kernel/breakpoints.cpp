// Hardware breakpoints and watchpoints.
#include <linux/capability.h>

#include "suites/kernel/event_contract.h"

namespace perfrig {
namespace {

#if defined(__x86_64__)
constexpr uint64_t kInstructionLength = sizeof(long);
#else
constexpr uint64_t kInstructionLength = 4;
#endif
// More than any CPU has.
constexpr size_t kMostRegisters = 64;
constexpr Address kKernelAddress{0xffff'ffff'f000'0000};

Attr Calls() { return Breakpoint(kBreakOnExecute, MarkedFunctionAddress(), kInstructionLength); }

DEFINE_SUITE(watchpoint, "The event contract, for watchpoints", .on = kMock | kKernel,
             .needs = {"breakpoints"});
DEFINE_SUITE(code_breakpoint, "The event contract, for execute breakpoints", .on = kMock | kKernel,
             .needs = {"breakpoints"});

const bool kAddedBreakpointContracts =
    AddEventContract("watchpoint", {[](KernelRig&) { return Stores(); },
                                    [](Task& task, uint64_t times) { task.Store(times); }}) &&
    AddEventContract("code_breakpoint", {[](KernelRig&) { return Calls(); },
                                         [](Task& task, uint64_t times) { task.Call(times); }});

DEFINE_SUITE(breakpoint, "What breakpoints match, and their registers", .on = kMock | kKernel,
             .needs = {"breakpoints"});

DEFINE_CASE(breakpoint, type_chooses_loads_or_stores) {
  Task& task = rig.Spawn();
  const TestEvent stores = rig.Open(Stores(0), task);
  const TestEvent both =
      rig.Open(Breakpoint(kBreakOnRead | kBreakOnWrite, WatchedWord(1), 8), task);
  for (const int word : {0, 1}) {
    task.Store(3, word);
    task.Load(5, word);
  }
  EXPECT_EQ(stores.Count(), 3);
  EXPECT_EQ(both.Count(), 8);
}

DEFINE_CASE(breakpoint, length_chooses_the_bytes) {
  Task& task = rig.Spawn();
  for (const uint64_t length : {1, 2, 4, 8}) {
    const TestEvent event = rig.Open(Breakpoint(kBreakOnWrite, WatchedWord(), length), task);
    task.StoreAcross(WatchedWord() - 8, 24);
    EXPECT_EQ(event.Count(), length);
  }
}

DEFINE_CASE(breakpoint, execution_is_sampled_at_the_instruction) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Sampling(Calls(), 1, SampleField::kIp | SampleField::kAddr), task);
  task.Call(1);
  const Seen<Sample> sample = event.TakeOne<Sample>();
  EXPECT_EQ(sample.ip, MarkedFunctionAddress());
  EXPECT_EQ(sample.addr, MarkedFunctionAddress());
}

DEFINE_CASE(breakpoint, impossible_type_is_refused) {
  for (const uint32_t type : {0U, kBreakOnWrite | kBreakOnExecute, 7U, 8U}) {
    EXPECT_EQ(rig.TryOpen(Breakpoint(type, WatchedWord(), 8)), EINVAL) << "type " << type;
  }
}

DEFINE_CASE(breakpoint, impossible_length_is_refused) {
  for (const uint64_t length : {0, 9}) {
    EXPECT_EQ(rig.TryOpen(Breakpoint(kBreakOnWrite, WatchedWord(), length)), EINVAL) << length;
  }
}

DEFINE_CASE(breakpoint, records_no_branches) {
  Attr attr = Sampling(Stores(), 1, SampleField::kBranchStack);
  attr.branch_sample_type = BranchOption::kAny | BranchOption::kUser;
  EXPECT_EQ(rig.TryOpen(attr), EOPNOTSUPP);
}

DEFINE_CASE(breakpoint, kernel_address_needs_kernel_mode) {
  EXPECT_EQ(rig.TryOpen(Breakpoint(kBreakOnWrite, kKernelAddress, 8)), EINVAL);
}

// arm64 takes no kernel address for a task at all.
DEFINE_CASE(breakpoint, kernel_address_needs_cap_sys_admin, .on = kKernel,
            .needs = {"arch.x86_64", "credentials", "kernel.disposable"},
            .claims = Resource::kExclusive) {
  rig.SetSysctl("perf_event_paranoid", 2);
  const Attr attr = With(InKernelToo(Breakpoint(kBreakOnWrite, kKernelAddress, 8)), {"disabled"});
  rig.LimitCapabilities({CAP_PERFMON});
  EXPECT_EQ(rig.TryOpen(attr), EPERM);
}

DEFINE_CASE(breakpoint, address_has_to_be_aligned, .needs = {"arch.x86_64"}) {
  EXPECT_EQ(rig.TryOpen(Breakpoint(kBreakOnWrite, WatchedWord() + 2, 4)), EINVAL);
}

// Opens watchpoints on successive words until no register is left.
std::vector<TestEvent> TakeAllRegisters(KernelRig& rig, const Target& target,
                                        FlagNames flags = {}) {
  std::vector<TestEvent> events;
  while (events.size() < kMostRegisters) {
    auto event = rig.OpenIfAble(With(Stores(static_cast<int>(events.size())), flags), target);
    if (!event) {
      EXPECT_EQ(Errno::Of(event), ENOSPC);
      return events;
    }
    events.push_back(std::move(*event));
  }
  AbandonCase("the registers never ran out");
}

DEFINE_CASE(breakpoint, every_register_that_is_granted_counts) {
  Task& task = rig.Spawn();
  const std::vector<TestEvent> events = TakeAllRegisters(rig, task);
  for (size_t word = 0; word < events.size(); ++word) task.Store(word + 1, static_cast<int>(word));
  EXPECT_EQ(Each(events, &TestEvent::Count), Sequence(1, events.size()));
}

DEFINE_CASE(breakpoint, x86_has_four_registers_for_code_and_data,
            .needs = {"arch.x86_64", "kernel.disposable"}) {
  const std::vector<TestEvent> events = TakeAllRegisters(rig, rig.self());
  EXPECT_EQ(events.size(), 4);
  EXPECT_EQ(rig.TryOpen(Calls()), ENOSPC);
}

DEFINE_CASE(breakpoint, registers_are_reserved_while_disabled_and_freed_by_close) {
  const size_t registers = TakeAllRegisters(rig, rig.self()).size();
  std::vector<TestEvent> events = TakeAllRegisters(rig, rig.self(), {"disabled"});
  EXPECT_EQ(events.size(), registers);
  events.pop_back();
  EXPECT_EQ(TakeAllRegisters(rig, rig.self()).size(), 1);
}

DEFINE_CASE(breakpoint, refused_breakpoint_takes_no_register) {
  const size_t registers = TakeAllRegisters(rig, rig.self()).size();
  ASSERT_EQ(rig.TryOpen(Breakpoint(kBreakOnWrite, WatchedWord(), 9)), EINVAL);
  ASSERT_EQ(rig.TryOpen(OnClock(Stores(), 1234)), EINVAL);
  EXPECT_EQ(TakeAllRegisters(rig, rig.self()).size(), registers);
}

DEFINE_CASE(breakpoint, each_task_has_all_the_registers) {
  const std::vector<TestEvent> first = TakeAllRegisters(rig, rig.Spawn());
  EXPECT_EQ(TakeAllRegisters(rig, rig.Spawn()).size(), first.size());
}

DEFINE_CASE(breakpoint, each_cpu_has_all_the_registers, .needs = {"cpus.two"}) {
  const std::vector<TestEvent> here = TakeAllRegisters(rig, {rig.self(), SomeCpu(rig)});
  EXPECT_EQ(rig.TryOpen(Stores()), ENOSPC);
  EXPECT_EQ(TakeAllRegisters(rig, {rig.self(), OtherCpu(rig)}).size(), here.size());
}

DEFINE_CASE(breakpoint, cpu_and_task_share_the_registers, .needs = {"kernel.disposable"},
            .claims = Resource::kExclusive) {
  const Target whole_cpu = Target::EveryTaskOn(SomeCpu(rig));
  const size_t registers = TakeAllRegisters(rig, whole_cpu).size();
  for (const Target& task : {Target(rig.self()), Target(rig.self(), SomeCpu(rig))}) {
    TestEvent one = rig.Open(Stores(), whole_cpu);
    EXPECT_EQ(TakeAllRegisters(rig, task).size(), registers - 1);
    one.Close();
    const TestEvent other = rig.Open(Stores(), task);
    EXPECT_EQ(TakeAllRegisters(rig, whole_cpu).size(), registers - 1);
  }
}

}  // namespace
}  // namespace perfrig
