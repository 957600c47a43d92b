// A thread that does exactly what a case tells it to, on Linux or on the mock kernel.
//
// Each call returns when the work is done and the task is off its CPU again, so that its events
// stand still in between. A task that cannot do as it is told ends the case with a failure.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <string_view>
#include <vector>

#include "harness/subjects/kernel/marked_code.h"
#include "harness/subjects/kernel/task_command.h"

namespace perfrig {

// The name that a task has after Exec().
inline constexpr std::string_view kExecutedName = "exe";
// That of the file behind Task::MapFile().
inline constexpr std::string_view kMappedBuildId = "a build id, 20 bytes";
// The user that a task is after ChangeUser().
inline constexpr uid_t kNobody = 65534;

class Task {
 public:
  Task(Pid pid, Tid tid) : pid_(pid), tid_(tid) {}
  Task(const Task&) = delete;
  virtual ~Task() = default;

  Pid pid() const { return pid_; }
  Tid tid() const { return tid_; }

  // Stores to, or loads from, the first byte of WatchedWord(word).
  void Store(uint64_t times, int word = 0);
  void Load(uint64_t times, int word = 0);
  // Stores to each of `count` bytes in turn.
  void StoreAcross(Address start, uint64_t count);
  // Calls PerfrigMarkedFunction with 0, 1, 2...
  void Call(uint64_t times);
  // Calls getpgid with 0, 1, 2...
  void SystemCall(uint64_t times);
  // Stores to new pages, at one minor fault each, and returns the first one's address. A task
  // from KernelRig::Spawn() takes no other fault meanwhile, as long as it has not forked.
  Address TouchPages(uint64_t count);
  // Computes in user mode until it has used this much more CPU time.
  void Spin(std::chrono::nanoseconds duration);
  // Blocks briefly, this many times.
  void Nap(uint64_t times);
  // Runs `routine` and returns its result. On the mock kernel it does `model` and returns zero.
  uint64_t Execute(uint64_t (*routine)(uint64_t), uint64_t argument = 0, const Work& model = {});

  // Each returns the mapping as the kernel should report it.
  TaskMapping MapMemory(const MappingRequest& request);
  TaskMapping MapFile(const MappingRequest& request);

  // The task, and any that it starts, will run there alone.
  void MoveTo(Cpu cpu);
  // From now on it stays on its CPU between calls.
  void KeepRunning();
  // Becomes another user, for good.
  void ChangeUser();
  void Rename(std::string_view name, uint64_t times = 1);

  // The new task lives as long as the rig. A new process is always a child of the case's.
  Task& Fork() { return Start(TaskAction::kFork); }
  Task& StartThread() { return Start(TaskAction::kStartThread); }
  void Exec() { Perform({TaskAction::kExec}); }
  // A process's other threads go first.
  void Exit() { Perform({TaskAction::kExit}); }

  // By the scheduler's own accounts: the nanoseconds that its process has run, and how often
  // it has left a CPU.
  uint64_t CpuTime() { return Perform({TaskAction::kCpuTime}).value; }
  uint64_t Switches() { return Perform({TaskAction::kSwitches}).value; }

  // The SIGTRAP, SIGIO and OverflowSignal() that it has handled since the last call. If there are
  // fewer than `awaited`, gives the rest a moment to arrive.
  std::vector<DeliveredSignal> TakeSignals(uint64_t awaited = 0);

 protected:
  virtual TaskReply Perform(const TaskCommand& command) = 0;
  virtual Task& Start(TaskAction action) = 0;
  virtual TaskMapping Map(const MappingRequest& request, bool file) = 0;
  virtual void Model(const Work& /*work*/) {}

 private:
  Pid pid_;
  Tid tid_;
};

// A real-time signal, which is queued and so can be counted.
int OverflowSignal();

}  // namespace perfrig
