// The CPUs, tasks and virtual time of the mock kernel. Nothing happens here by itself: whoever
// plays the tasks says what each one does, and the events that watch it count and record that.
#pragma once

#include <map>

#include "fakes/kernel/event_table.h"
#include "fakes/kernel/sample_output.h"

namespace perfrig {

// /proc/sys/kernel/perf_event_*.
struct PerfSysctls {
  int paranoid = 2;
  int max_sample_rate = 100'000;
  int max_stack = 127;
  // Offer rdpmc in user pages. Off for another program, whose rdpmc would be the real one.
  bool user_reads = false;
};

class MockMachine {
 public:
  MockMachine(HardwareModel hardware, const Faults& faults);
  MockMachine(const MockMachine&) = delete;

  const HardwareModel& hardware() const { return hardware_; }
  const Faults& faults() const { return faults_; }
  PerfSysctls& sysctls() { return sysctls_; }
  const PerfSysctls& sysctls() const { return sysctls_; }
  MockEventTable& events() { return events_; }
  uint64_t now() const { return now_; }

  // The life of a task. A new one is asleep, and a task that does something is woken first and
  // stays on its CPU. References to tasks stay valid.

  // A process that comes from nowhere, and so inherits nothing.
  MockTask& Spawn(Pid pid, std::string comm);
  // A thread of `parent` if `pid` is the parent's, and else a process.
  MockTask& Fork(MockTask& parent, Pid pid, Tid tid);
  void Exec(MockTask& task, std::string_view comm);
  void Rename(MockTask& task, std::string_view comm);
  void Map(MockTask& task, const TaskMapping& mapping);
  void Exit(MockTask& task);
  // Null if there is none, or if it has exited.
  MockTask* Find(Tid tid);

  // Scheduling. A waking task preempts the one on its CPU, which goes on when that one sleeps.
  void Wake(MockTask& task);
  void Sleep(MockTask& task);
  void Migrate(MockTask& task, Cpu cpu);
  // Gives out every CPU's counters again, after events have changed.
  void Reschedule();

  // What a task does, at its `position`. All of these take time.
  void Execute(MockTask& task, const Work& work);
  void PageFault(MockTask& task, Address address, bool major = false);
  void Access(MockTask& task, const MemoryAccess& access);
  // Time passes, and no hardware event counts anything.
  void Wait(uint64_t nanoseconds);

 private:
  struct Processor {
    MockTask& current() { return runnable.empty() ? idle : *runnable.back(); }

    MockTask idle;
    std::vector<MockTask*> runnable;  // The last one runs.
  };
  struct Progress;

  Moment At(MockTask& task) const { return {now_, task, faults_}; }
  Processor& ProcessorOf(const MockTask& task) { return processors_.at(Raw(task.cpu)); }
  void Switch(MockTask& from, MockTask& to, bool preempted);
  void Dequeue(MockTask& task, bool preempted);

  void Add(MockEvent& event, uint64_t amount, MockTask& task, const Trigger& trigger);
  void CountSoftware(MockTask& task, uint64_t config, Address address = {});
  void CountInScheduler(MockTask& task, uint64_t config);
  void Pass(const Work& work, const MockTask* worker);
  uint64_t NextStop(const Progress& progress);
  void Charge(MockTask& running, const Progress& progress, uint64_t nanoseconds);
  void Tick();

  HardwareModel hardware_;
  Faults faults_;
  PerfSysctls sysctls_;
  MockEventTable events_{faults_};
  std::map<Tid, MockTask> tasks_;
  std::vector<Processor> processors_;
  uint64_t now_ = 1'000'000'000;
};

}  // namespace perfrig
