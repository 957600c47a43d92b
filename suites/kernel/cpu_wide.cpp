// Events that watch every task on a CPU.
#include <sys/mman.h>

#include <algorithm>

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;

DEFINE_SUITE(cpu_wide, "Events on a whole CPU", .on = kMock | kKernel,
             .needs = {"kernel.disposable", "breakpoints"}, .claims = Resource::kExclusive);

Target WholeCpu(KernelRig& rig) { return Target::EveryTaskOn(SomeCpu(rig)); }

// The records of one type that are about `task`. Anything else may run on the CPU too.
template <typename Body>
size_t CountAbout(const Task& task, const std::vector<Record>& records) {
  const auto found = Only<Body>(records);
  return std::count_if(found.begin(), found.end(),
                       [&](const Body& body) { return body.tid == task.tid(); });
}

DEFINE_CASE(cpu_wide, counts_every_task_on_its_cpu_and_no_other, .needs = {"cpus.two"}) {
  const TestEvent event = rig.Open(Stores(), WholeCpu(rig));
  rig.SpawnOn(SomeCpu(rig)).Store(1);
  rig.SpawnOn(SomeCpu(rig)).Store(2);
  rig.SpawnOn(OtherCpu(rig)).Store(4);
  EXPECT_EQ(event.Count(), 3);
}

DEFINE_CASE(cpu_wide, is_controlled_from_any_cpu) {
  Task& task = rig.SpawnOn(SomeCpu(rig));
  for (const Cpu from : {SomeCpu(rig), OtherCpu(rig)}) {
    rig.self().MoveTo(from);
    const TestEvent event = rig.Open(With(Stores(), {"disabled"}), WholeCpu(rig));
    task.Store(1);
    event.Enable();
    task.Store(2);
    event.Disable();
    task.Store(4);
    EXPECT_EQ(event.Count(), 2);
  }
}

DEFINE_CASE(cpu_wide, samples_name_whoever_runs) {
  TestEvent event = rig.OpenRing(Sampling(Stores(), 2, kTid), WholeCpu(rig));
  Task& first = rig.SpawnOn(SomeCpu(rig));
  Task& second = rig.SpawnOn(SomeCpu(rig));
  first.Store(3);
  second.Store(1);
  EXPECT_EQ(Each(event.Samples(), &Sample::tid), (std::vector{first.tid(), second.tid()}));
}

DEFINE_CASE(cpu_wide, counts_beside_a_tasks_pinned_event) {
  Task& task = rig.SpawnOn(SomeCpu(rig));
  const TestEvent whole = rig.Open(Stores(0), WholeCpu(rig));
  const TestEvent own = rig.Open(With(Stores(1), {"pinned"}), task);
  task.Store(2, 0);
  task.Store(3, 1);
  EXPECT_EQ(whole.Count(), 2);
  EXPECT_EQ(own.Count(), 3);
}

DEFINE_CASE(cpu_wide, does_not_group_with_a_tasks_event) {
  const TestEvent leader = rig.Open(Dummy(), WholeCpu(rig));
  EXPECT_EQ(rig.TryOpen(Dummy(), Target(rig.self(), SomeCpu(rig)).In(leader)), EINVAL);
}

DEFINE_CASE(cpu_wide, each_flag_alone_brings_its_records) {
  const auto watch = [&](const char* flag) {
    Task& task = rig.SpawnOn(SomeCpu(rig));
    TestEvent event = rig.OpenRing(Dummy({flag}), WholeCpu(rig), 32);
    task.Rename("worker");
    task.MapMemory({PROT_READ | PROT_EXEC, MAP_PRIVATE});
    task.MapMemory({PROT_READ, MAP_PRIVATE});
    task.Exit();
    const std::vector<Record> records = event.Drain();
    return Numbers{CountAbout<CommRecord>(task, records), CountAbout<MmapRecord>(task, records),
                   CountAbout<ExitRecord>(task, records)};
  };
  EXPECT_EQ(watch("comm"), (Numbers{1, 0, 1}));
  EXPECT_EQ(watch("mmap"), (Numbers{0, 1, 1}));
  EXPECT_EQ(watch("mmap_data"), (Numbers{0, 1, 1}));
  EXPECT_EQ(watch("task"), (Numbers{0, 0, 1}));
}

DEFINE_CASE(cpu_wide, record_comes_once_and_only_while_enabled_on_that_cpu, .needs = {"cpus.two"}) {
  Task& task = rig.SpawnOn(SomeCpu(rig));
  const TestEvent own = rig.OpenRing(Dummy({"comm"}), task);
  TestEvent here = rig.OpenRing(Dummy({"comm"}), WholeCpu(rig));
  TestEvent disabled = rig.OpenRing(Dummy({"comm", "disabled"}), WholeCpu(rig));
  TestEvent there = rig.OpenRing(Dummy({"comm"}), Target::EveryTaskOn(OtherCpu(rig)));
  task.Rename("worker");
  task.Exit();
  const std::vector<Record> records = here.Drain();
  EXPECT_EQ(CountAbout<CommRecord>(task, records), 1);
  EXPECT_EQ(CountAbout<ExitRecord>(task, records), 1);
  EXPECT_EQ(TypesOf(disabled.Drain()), "");
  EXPECT_EQ(CountAbout<CommRecord>(task, there.Drain()), 0);
}

DEFINE_CASE(cpu_wide, switch_records_name_both_sides) {
  Task& thread = rig.SpawnOn(SomeCpu(rig)).StartThread();
  TestEvent event = rig.OpenRing(Sampling(Dummy({"context_switch", "sample_id_all"}), 0, kTid),
                                 WholeCpu(rig), 32);
  thread.Nap(3);
  event.Disable();
  const auto records = event.Take<SwitchCpuWideRecord>();
  size_t about_thread = 0;
  for (size_t i = 0; i + 1 < records.size(); i += 2) {
    const auto& out = records[i];
    const auto& in = records[i + 1];
    ASSERT_TRUE(out.misc.Has(MiscBit::kSwitchOut) && in.misc == Misc()) << "records " << i;
    EXPECT_EQ(std::pair(out.other_pid, out.other_tid), std::pair(in.trailer.pid, in.trailer.tid));
    EXPECT_EQ(std::pair(in.other_pid, in.other_tid), std::pair(out.trailer.pid, out.trailer.tid));
    about_thread += out.other_tid == thread.tid();
  }
  EXPECT_GE(about_thread, 1);
}

DEFINE_CASE(cpu_wide, cpu_clock_keeps_wall_time) {
  const TestEvent event =
      rig.Open(Reading(Software(SoftwareEvent::kCpuClock), kTimes), WholeCpu(rig));
  const uint64_t outer_start = *rig.Now(CLOCK_MONOTONIC);
  const CounterReading before = event.Read();
  const uint64_t inner_start = *rig.Now(CLOCK_MONOTONIC);
  rig.self().Nap(20);
  const uint64_t inner = *rig.Now(CLOCK_MONOTONIC) - inner_start;
  const CounterReading after = event.Read();
  const uint64_t outer = *rig.Now(CLOCK_MONOTONIC) - outer_start;
  EXPECT_GE(after.values[0].value - before.values[0].value, inner * 0.9);
  EXPECT_LE(after.values[0].value - before.values[0].value, outer * 1.1);
  EXPECT_GT(after.time_running, before.time_running);
}

DEFINE_CASE(cpu_wide, idle_task_can_be_left_out, .needs = {"cpus.two"}) {
  rig.self().MoveTo(OtherCpu(rig));
  Attr attr =
      Sampling(InKernelToo(Software(SoftwareEvent::kCpuClock)), 2'000'000, kTid | kRegsUser);
  attr.sample_regs_user = uint64_t{1} << kInstructionRegister;
  TestEvent without = rig.OpenRing(With(attr, {"exclude_idle"}), WholeCpu(rig));
  TestEvent with = rig.OpenRing(attr, WholeCpu(rig));
  size_t idle = 0;
  for (int round = 0; round < 2000 && idle < 3; ++round) {
    rig.self().Nap(5);
    for (const Sample& sample : with.Samples()) {
      if (sample.pid != Pid{0}) continue;
      ++idle;
      EXPECT_EQ(sample.user_registers.abi, 0) << "the idle task has no user mode";
    }
  }
  EXPECT_GE(idle, 3);
  for (const Sample& sample : without.Samples()) EXPECT_NE(sample.pid, Pid{0});
}

}  // namespace
}  // namespace perfrig
