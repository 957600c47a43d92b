// The records that follow a task's life: COMM, FORK, EXIT and SWITCH.

#include <sys/mman.h>

#include <algorithm>

#include "harness/core/base/files.h"
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

DEFINE_SUITE(comm, "COMM records", .on = kMock | kKernel);

DEFINE_CASE(comm, names_the_thread_that_was_renamed) {
  Task& thread = rig.Spawn().StartThread();
  TestEvent event = rig.OpenRing(Dummy({"comm"}), thread);
  thread.Rename("worker");
  const auto record = event.TakeOne<CommRecord>();
  EXPECT_EQ(record.pid, thread.pid());
  EXPECT_EQ(record.tid, thread.tid());
  EXPECT_EQ(record.comm, "worker");
  EXPECT_EQ(record.misc, Misc());
}

DEFINE_CASE(comm, names_of_every_length_are_whole) {
  constexpr std::string_view kLetters = "abcdefghijklmnopq";
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"comm"}), task);
  for (size_t length = kLetters.size(); length > 0; --length) {
    task.Rename(kLetters.substr(0, length));
    EXPECT_EQ(event.TakeOne<CommRecord>().comm, kLetters.substr(0, std::min<size_t>(length, 15)));
  }
}

DEFINE_CASE(comm, names_the_renamed_thread_and_not_the_renaming_one, .on = kKernel) {
  Task& task = rig.Spawn();
  const Task& thread = task.StartThread();
  TestEvent event = rig.OpenRing(Dummy({"comm"}), task);
  task.Execute(
      [](uint64_t tid) -> uint64_t {
        return WriteFile(fmt::format("/proc/self/task/{}/comm", tid), "other").has_value();
      },
      Raw(thread.tid()));
  const auto record = event.TakeOne<CommRecord>();
  EXPECT_EQ(record.tid, thread.tid());
  EXPECT_EQ(record.comm, "other");
}

DEFINE_CASE(comm, exec_is_marked) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"comm", "comm_exec"}), task);
  task.Exec();
  const auto record = event.TakeOne<CommRecord>();
  EXPECT_EQ(record.comm, kExecutedName);
  EXPECT_EQ(record.misc, Misc(CpuMode::kUnknown, MiscBit::kCommExec));
  task.Rename("later");
  EXPECT_EQ(event.TakeOne<CommRecord>().misc, Misc());
}

DEFINE_CASE(comm, goes_only_to_enabled_events_that_ask) {
  Task& task = rig.Spawn();
  TestEvent asking = rig.OpenRing(Dummy({"comm"}), task);
  TestEvent disabled = rig.OpenRing(Dummy({"comm", "disabled"}), task);
  TestEvent other_kinds = rig.OpenRing(Dummy({"mmap", "task"}), task);
  TestEvent other_task = rig.OpenRing(Dummy({"comm"}), rig.self());
  task.Rename("worker");
  EXPECT_EQ(TypesOf(asking.Drain()), "COMM");
  for (TestEvent* event : {&disabled, &other_kinds, &other_task}) {
    EXPECT_EQ(TypesOf(event->Drain()), "");
  }
}

DEFINE_CASE(comm, goes_only_to_the_event_on_that_cpu, .needs = {"cpus.two"}) {
  Task& task = rig.SpawnOn(SomeCpu(rig));
  TestEvent here = rig.OpenRing(Dummy({"comm"}), {task, SomeCpu(rig)});
  TestEvent there = rig.OpenRing(Dummy({"comm"}), {task, OtherCpu(rig)});
  task.Rename("worker");
  EXPECT_EQ(TypesOf(here.Drain()), "COMM");
  EXPECT_EQ(TypesOf(there.Drain()), "");
}

DEFINE_SUITE(task, "FORK and EXIT records", .on = kMock | kKernel);

// pid, tid, and those of the parent.
template <typename Body>
std::vector<int> IdsOf(const Body& record) {
  return {Raw(record.pid), Raw(record.tid), Raw(record.parent_pid), Raw(record.parent_tid)};
}

std::vector<int> IdsOf(const Task& task, const Task& parent) {
  return {Raw(task.pid()), Raw(task.tid()), Raw(parent.pid()), Raw(parent.tid())};
}

DEFINE_CASE(task, fork_names_the_child_and_the_forking_thread) {
  Task& thread = rig.Spawn().StartThread();
  TestEvent event = rig.OpenRing(Dummy({"task"}), thread);
  const Task& child = thread.Fork();
  const auto record = event.TakeOne<ForkRecord>();
  EXPECT_EQ(IdsOf(record), IdsOf(child, thread));
  EXPECT_EQ(record.misc, Misc());
}

DEFINE_CASE(task, new_thread_keeps_the_pid) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"task"}), task);
  const Task& thread = task.StartThread();
  EXPECT_EQ(IdsOf(event.TakeOne<ForkRecord>()), IdsOf(thread, task));
}

DEFINE_CASE(task, exit_names_the_process_and_its_parent) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"task"}), task);
  task.Exit();
  const auto record = event.TakeOne<ExitRecord>();
  EXPECT_EQ(IdsOf(record), IdsOf(task, rig.self()));
  EXPECT_EQ(record.misc, Misc());
}

DEFINE_CASE(task, exit_of_a_thread_names_the_processs_parent) {
  Task& thread = rig.Spawn().StartThread();
  TestEvent event = rig.OpenRing(Dummy({"task"}), thread);
  thread.Exit();
  EXPECT_EQ(IdsOf(event.TakeOne<ExitRecord>()), IdsOf(thread, rig.self()));
}

DEFINE_CASE(task, times_are_by_the_events_clock) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(OnClock(Dummy({"task"}), CLOCK_REALTIME), task);
  Numbers times = {*rig.Now(CLOCK_REALTIME)};
  task.Fork();
  times.push_back(event.TakeOne<ForkRecord>().time);
  times.push_back(*rig.Now(CLOCK_REALTIME));
  task.Exit();
  times.push_back(event.TakeOne<ExitRecord>().time);
  times.push_back(*rig.Now(CLOCK_REALTIME));
  EXPECT_TRUE(std::is_sorted(times.begin(), times.end())) << testing::PrintToString(times);
}

DEFINE_CASE(task, comm_and_mmap_imply_these_records) {
  for (const char* flag : {"task", "comm", "mmap", "mmap_data"}) {
    Task& task = rig.Spawn();
    TestEvent event = rig.OpenRing(Dummy({flag}), task);
    task.Fork();
    task.Exit();
    const std::vector<Record> records = event.Drain();
    EXPECT_EQ(Only<ForkRecord>(records).size(), 1) << flag;
    EXPECT_EQ(Only<ExitRecord>(records).size(), 1) << flag;
  }
}

DEFINE_CASE(task, event_that_asks_for_nothing_gets_nothing) {
  Task& task = rig.Spawn();
  const TestEvent asking =
      rig.Open(Dummy({"task", "comm", "mmap", "mmap_data", "context_switch"}), task);
  TestEvent event = rig.OpenRing(Dummy(), task);
  task.Fork();
  task.MapMemory({PROT_READ | PROT_EXEC, MAP_PRIVATE});
  task.Exec();
  task.Exit();
  EXPECT_EQ(TypesOf(event.Drain()), "");
}

DEFINE_CASE(task, heirs_report_their_whole_lives) {
  const Founder founder(rig);
  TestEvent event = rig.OpenRing(Dummy({"task", "comm", "inherit"}), founder.target());
  Task& child = founder.task.Fork();
  Task& grandchild = child.Fork();
  grandchild.Exec();
  child.Exit();
  grandchild.Exit();
  const std::vector<Record> records = event.Drain();
  ASSERT_EQ(TypesOf(records), "FORK FORK COMM EXIT EXIT");
  EXPECT_EQ(IdsOf(Only<ForkRecord>(records)[1]), IdsOf(grandchild, child));
  EXPECT_EQ(Each(Only<ExitRecord>(records), &ExitRecord::pid),
            (std::vector{child.pid(), grandchild.pid()}));
}

DEFINE_SUITE(switches, "SWITCH records", .on = kMock | kKernel);

// A letter for each record: i for in, o for out, and p for out by preemption.
std::string Directions(const std::vector<Seen<SwitchRecord>>& records) {
  std::string letters;
  for (const auto& record : records) {
    const bool preempted = record.misc.Has(MiscBit::kSwitchOutPreempt);
    letters +=
        record.misc.Has(MiscBit::kSwitchOut) ? (preempted ? 'p' : 'o') : (preempted ? '?' : 'i');
  }
  return letters;
}

DEFINE_CASE(switches, come_in_pairs_that_the_scheduler_counts_too) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"context_switch"}), task);
  const uint64_t before = task.Switches();
  task.Nap(5);
  std::string directions = Directions(event.Take<SwitchRecord>());
  EXPECT_TRUE(directions.ends_with('o')) << directions;
  std::replace(directions.begin(), directions.end(), 'p', 'o');
  std::string expected;
  for (uint64_t i = before; i < task.Switches(); ++i) expected += "io";
  EXPECT_EQ(directions, expected);
}

DEFINE_CASE(switches, mark_a_task_that_could_have_run_on) {
  rig.self().MoveTo(SomeCpu(rig));
  Task& task = rig.SpawnOn(SomeCpu(rig));
  task.KeepRunning();
  TestEvent event = rig.OpenRing(Dummy({"context_switch"}), task);
  // The task never blocks, so only preemption lets the case have the CPU back.
  task.SystemCall(1);
  event.Disable();
  const std::string directions = Directions(event.Take<SwitchRecord>());
  EXPECT_NE(directions.find('p'), std::string::npos) << directions;
}

DEFINE_CASE(switches, name_their_own_task) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(
      Sampling(Dummy({"context_switch", "sample_id_all"}), 0, SampleField::kTid), task);
  task.Nap(1);
  const auto records = event.Take<SwitchRecord>();
  ASSERT_GE(records.size(), 2);
  for (const auto& record : records) EXPECT_EQ(record.trailer.tid, task.tid());
}

}  // namespace
}  // namespace perfrig
