// kprobes and uprobes.
#include <unistd.h>

#include "harness/core/base/byte_cursor.h"
#include "suites/capabilities/probe_events.h"
#include "suites/kernel/event_contract.h"

namespace perfrig {
namespace {

using enum SampleField;

constexpr uint64_t kOnReturn = 1;
constexpr int kReferenceCounterShift = 32;

void SystemCall(Task& task, uint64_t times) { task.SystemCall(times); }
void Call(Task& task, uint64_t times) { task.Call(times); }

// The one register of a probe's sample.
Attr SamplingRegister(const Attr& probe, uint64_t config, int number) {
  Attr attr = Sampling(probe, 1, kIp | kRegsIntr);
  attr.config = config;
  attr.sample_regs_intr = uint64_t{1} << number;
  return attr;
}

uint64_t RegisterOf(const Sample& sample) { return sample.interrupt_registers.values[0]; }

DEFINE_SUITE(kprobe, "kprobes, and the event contract for them", .on = kKernel,
             .needs = {"kprobes"}, .tags = {"sleeps"});
DEFINE_SUITE(uprobe, "uprobes, and the event contract for them", .on = kKernel,
             .needs = {"uprobes"}, .tags = {"sleeps"});

const bool kAddedProbeContracts =
    AddEventContract("kprobe", {Kprobe, SystemCall}) && AddEventContract("uprobe", {Uprobe, Call});

DEFINE_CASE(kprobe, return_probe_sees_the_result) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(SamplingRegister(Kprobe(rig), kOnReturn, kResultRegister), task);
  task.SystemCall(1);
  const Seen<Sample> sample = event.TakeOne<Sample>();
  EXPECT_EQ(RegisterOf(sample), getpgid(0));
  EXPECT_EQ(sample.misc, Misc(CpuMode::kKernel));
}

// A probe's raw data has the common fields of any tracepoint, and then the probed address.
uint64_t ProbedAddress(const Sample& sample) {
  ByteCursor raw(sample.raw.bytes(), ByteOrder::native);
  raw.Skip(8);
  return raw.Read<uint64_t>();
}

uint64_t AddressOfKprobe(KernelRig& rig, const Attr& attr) {
  TestEvent event = rig.OpenRing(Sampling(attr, 1, kRaw), rig.self());
  rig.self().SystemCall(1);
  return ProbedAddress(event.TakeOne<Sample>());
}

DEFINE_CASE(kprobe, can_be_placed_by_address) {
  const uint64_t address = AddressOfKprobe(rig, Kprobe(rig));
  EXPECT_EQ(AddressOfKprobe(rig, ProbeAttr(rig, "kprobe", nullptr, address)), address);
}

DEFINE_CASE(kprobe, needs_a_function_and_an_offset_that_exist) {
  EXPECT_NE(rig.TryOpen(ProbeAttr(rig, "kprobe", "perfrig_no_such_function")), Errno());
  EXPECT_NE(rig.TryOpen(ProbeAttr(rig, "kprobe", kKernelFunction, 1 << 30)), Errno());
}

DEFINE_CASE(kprobe, needs_privilege, .needs = {"credentials"}) {
  const Attr attr = With(Kprobe(rig), {"exclude_kernel"});
  rig.LimitCapabilities();
  EXPECT_EQ(rig.TryOpen(attr), EACCES);
}

DEFINE_CASE(kprobe, planting_one_is_reported_as_a_text_poke,
            .needs = {"arch.x86_64", "kernel.disposable"}) {
  TestEvent pokes = rig.OpenRing(InKernelToo(Dummy({"text_poke"})), rig.self());
  const Address probed{AddressOfKprobe(rig, Kprobe(rig))};
  for (const auto& poke : pokes.Take<TextPokeRecord>()) {
    if (poke.address != probed) continue;
    // A breakpoint, or through ftrace a call.
    const bool breakpoint = poke.new_bytes.size() == 1;
    EXPECT_EQ(poke.new_bytes[0], std::byte(breakpoint ? 0xcc : 0xe8));
    EXPECT_EQ(poke.old_bytes.size(), poke.new_bytes.size());
    EXPECT_NE(poke.old_bytes[0], poke.new_bytes[0]);
    EXPECT_EQ(poke.misc, Misc(CpuMode::kKernel));
    return;
  }
  FAIL() << "no TEXT_POKE record has the probe's address";
}

DEFINE_CASE(uprobe, sees_each_calls_argument) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(SamplingRegister(Uprobe(rig), 0, kFirstArgumentRegister), task);
  task.Call(4);
  const auto samples = event.Take<Sample>(4);
  EXPECT_EQ(Each(samples, RegisterOf), Sequence(0, 4));
  EXPECT_EQ(samples[0].ip, MarkedFunctionAddress());
  EXPECT_EQ(samples[0].misc, Misc(CpuMode::kUser));
}

DEFINE_CASE(uprobe, return_probe_sees_each_result) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(SamplingRegister(Uprobe(rig), kOnReturn, kResultRegister), task);
  task.Call(4);
  EXPECT_EQ(Each(event.Samples(), RegisterOf), Sequence(1, 4));
}

DEFINE_CASE(uprobe, counts_in_a_child_that_follows_its_parent_on_a_cpu) {
  rig.self().MoveTo(OtherCpu(rig));
  Task& task = rig.SpawnOn(SomeCpu(rig));
  const TestEvent event = rig.Open(With(Uprobe(rig), {"inherit"}), task);
  task.Fork().Call(9);
  EXPECT_EQ(event.Count(), 9);
}

// Initialized, so that it is in the program's file.
volatile uint16_t semaphore = 100;

DEFINE_CASE(uprobe, raises_its_reference_counter_while_open) {
  Task& task = rig.Spawn();
  const auto read_semaphore = [](uint64_t) -> uint64_t { return semaphore; };
  Attr attr = Uprobe(rig);
  // Another instruction than the other cases probe, since a place has only one counter.
  attr.config2 = OffsetInProgram(FaultingStore({}).ip());
  attr.config = OffsetInProgram(Address{reinterpret_cast<uintptr_t>(&semaphore)})
                << kReferenceCounterShift;
  TestEvent event = rig.Open(attr, task);
  EXPECT_EQ(task.Execute(read_semaphore), 101);
  event.Close();
  EXPECT_EQ(task.Execute(read_semaphore), 100);
}

DEFINE_CASE(uprobe, needs_a_file) {
  EXPECT_EQ(rig.TryOpen(ProbeAttr(rig, "uprobe", nullptr)), EINVAL);
  EXPECT_EQ(rig.TryOpen(ProbeAttr(rig, "uprobe", "")), EINVAL);
  EXPECT_EQ(rig.TryOpen(ProbeAttr(rig, "uprobe", "/proc/self/no-such-file")), ENOENT);
}

DEFINE_CASE(uprobe, needs_privilege, .needs = {"credentials"}) {
  const Attr attr = With(Uprobe(rig), {"exclude_kernel"});
  rig.LimitCapabilities();
  EXPECT_EQ(rig.TryOpen(attr), EACCES);
}

}  // namespace
}  // namespace perfrig
