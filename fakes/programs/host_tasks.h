// The real processes and threads of a run, as tasks of the mock kernel.
#pragma once

#include "fakes/kernel/mock_machine.h"
#include "harness/core/base/file_descriptor.h"

namespace perfrig {

// A task joins the mock when it is first heard of. It is forked there from its nearest ancestor
// that has joined, so it inherits what it would on Linux.
class HostTasks {
 public:
  // The model's own tasks are there from the start, so they inherit nothing.
  HostTasks(MockMachine& machine, bool privileged);

  // Its ancestors are none of the machine's.
  void SetFirstProcess(Pid pid) { first_ = pid; }
  // Null if neither the host nor the model has such a task.
  MockTask* Adopt(Tid tid);
  // The task has loaded a program: gives it that name and those maps.
  void Exec(MockTask& task);
  // Ends all its threads on the mock. On the host it may still be on its way out.
  void Exit(Pid pid);
  bool AnyOnTheWayOut() const;
  // Whether the first process is running on the host, or about to.
  bool FirstIsBusy() const;

  // A descriptor for each process, which turns readable when it has ended.
  std::vector<int> descriptors() const;
  // Those that have, each once.
  std::vector<Pid> TakeEnded();

 private:
  struct Process {
    FileDescriptor pidfd;
    std::vector<MockTask*> threads;
  };

  MockMachine& machine_;
  bool privileged_;
  Pid first_ = Pid::kNone;
  std::map<Pid, Process> processes_;
};

}  // namespace perfrig
