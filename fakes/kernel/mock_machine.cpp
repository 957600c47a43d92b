// Tasks and their scheduling. mock_machine_time.cpp has the rest.
#include "fakes/kernel/mock_machine.h"

#include "fakes/kernel/sideband.h"

namespace perfrig {
namespace {

constexpr size_t kLongestComm = 15;
constexpr Address kIdleLoop{0xffff'ffff'8100'1000};
constexpr Address kScheduler{0xffff'ffff'8100'2000};

}  // namespace

MockMachine::MockMachine(HardwareModel hardware, const Faults& faults)
    : hardware_(std::move(hardware)), faults_(faults) {
  for (int cpu = 0; cpu < hardware_.cpus; ++cpu) {
    processors_.push_back(
        {{.comm = "swapper", .cpu = Cpu{cpu}, .position = {.kernel_frames = {kIdleLoop}}}});
  }
}

MockTask& MockMachine::Spawn(Pid pid, std::string comm) {
  const Tid tid = MainThreadOf(pid);
  return tasks_[tid] = {.pid = pid, .tid = tid, .parent = Pid{1}, .comm = std::move(comm)};
}

MockTask& MockMachine::Fork(MockTask& parent, Pid pid, Tid tid) {
  Wake(parent);
  MockTask& child = tasks_[tid] = {.pid = pid,
                                   .tid = tid,
                                   .parent = pid == parent.pid ? parent.parent : parent.pid,
                                   .comm = parent.comm,
                                   .cpu = parent.cpu,
                                   .user = parent.user,
                                   .privileged = parent.privileged,
                                   .position = parent.position};
  events_.Inherit(parent, child);
  ReportFork(events_.Watching(parent), At(parent), child);
  return child;
}

void MockMachine::Exec(MockTask& task, std::string_view comm) {
  Wake(task);
  for (MockEvent* event : events_.OfTask(task)) {
    if (event->attr.enable_on_exec && !faults_.Has("enable-on-exec-ignored")) {
      event->attr.enable_on_exec = 0;
      if (!event->enabled()) event->state = EventState::kInactive;
    }
    if (event->attr.remove_on_exec && !faults_.Has("remove-on-exec-ignored")) {
      events_.Retire(*event, At(task));
    }
  }
  events_.Schedule(task);
  task.comm = comm.substr(0, kLongestComm);
  ReportComm(events_.Watching(task), At(task), true);
}

void MockMachine::Rename(MockTask& task, std::string_view comm) {
  Wake(task);
  task.comm = comm.substr(0, kLongestComm);
  ReportComm(events_.Watching(task), At(task), false);
}

void MockMachine::Map(MockTask& task, const TaskMapping& mapping) {
  Wake(task);
  ReportMapping(events_.Watching(task), At(task), mapping);
}

void MockMachine::Exit(MockTask& task) {
  Wake(task);
  ReportExit(events_.Watching(task), At(task));
  for (MockEvent* event : events_.OfTask(task)) events_.Retire(*event, At(task));
  task.exited = true;
  Sleep(task);
}

MockTask* MockMachine::Find(Tid tid) {
  const auto found = tasks_.find(tid);
  return found == tasks_.end() || found->second.exited ? nullptr : &found->second;
}

void MockMachine::Wake(MockTask& task) {
  Processor& processor = ProcessorOf(task);
  MockTask& previous = processor.current();
  if (&previous == &task) return;
  std::erase(processor.runnable, &task);
  processor.runnable.push_back(&task);
  Switch(previous, task, true);
}

void MockMachine::Dequeue(MockTask& task, bool preempted) {
  Processor& processor = ProcessorOf(task);
  const bool was_running = &processor.current() == &task;
  std::erase(processor.runnable, &task);
  if (was_running) Switch(task, processor.current(), preempted);
}

void MockMachine::Sleep(MockTask& task) { Dequeue(task, false); }

void MockMachine::Migrate(MockTask& task, Cpu cpu) {
  if (cpu == task.cpu) return;
  Dequeue(task, true);
  task.cpu = cpu;
  task.migrated = true;
  for (MockEvent* event : events_.OfTask(task)) {
    if (event->source == EventSource::kHardware && faults_.Has("count-lost-on-migration"))
      event->own.count = 0;
  }
  Wake(task);
}

void MockMachine::Reschedule() {
  for (Processor& processor : processors_) events_.Schedule(processor.current());
}

void MockMachine::CountInScheduler(MockTask& task, uint64_t config) {
  const auto interrupted = std::exchange(task.position.kernel_frames, {kScheduler});
  CountSoftware(task, config);
  task.position.kernel_frames = interrupted;
}

void MockMachine::Switch(MockTask& from, MockTask& to, bool preempted) {
  ++from.switches;
  CountInScheduler(from, PERF_COUNT_SW_CONTEXT_SWITCHES);
  ReportSwitch(events_.Watching(from), At(from), to,
               preempted ? MiscBit::kSwitchOut | MiscBit::kSwitchOutPreempt : MiscBit::kSwitchOut);
  events_.Deschedule(from);
  events_.Schedule(to);
  ReportSwitch(events_.Watching(to), At(to), from, {});
  if (std::exchange(to.migrated, false)) CountInScheduler(to, PERF_COUNT_SW_CPU_MIGRATIONS);
}

}  // namespace perfrig
