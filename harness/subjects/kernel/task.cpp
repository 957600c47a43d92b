#include "harness/subjects/kernel/task.h"

#include <algorithm>
#include <csignal>

namespace perfrig {

void Task::Store(uint64_t times, int word) {
  Perform({TaskAction::kStore, times, WatchedWord(word)});
}

void Task::Load(uint64_t times, int word) {
  Perform({TaskAction::kLoad, times, WatchedWord(word)});
}

void Task::StoreAcross(Address start, uint64_t count) {
  Perform({TaskAction::kStore, count, start, 1});
}

void Task::Call(uint64_t times) { Perform({TaskAction::kCall, times}); }

void Task::SystemCall(uint64_t times) { Perform({TaskAction::kSystemCall, times}); }

Address Task::TouchPages(uint64_t count) {
  return Address{Perform({TaskAction::kTouchPages, count}).value};
}

void Task::Spin(std::chrono::nanoseconds duration) {
  Perform({TaskAction::kSpin, static_cast<uint64_t>(duration.count())});
}

void Task::Nap(uint64_t times) { Perform({TaskAction::kNap, times}); }

uint64_t Task::Execute(uint64_t (*routine)(uint64_t), uint64_t argument, const Work& model) {
  Model(model);
  return Perform({.action = TaskAction::kExecute, .count = argument, .routine = routine}).value;
}

TaskMapping Task::MapMemory(const MappingRequest& request) { return Map(request, false); }

TaskMapping Task::MapFile(const MappingRequest& request) { return Map(request, true); }

void Task::MoveTo(Cpu cpu) { Perform({TaskAction::kMoveTo, static_cast<uint64_t>(cpu)}); }

void Task::KeepRunning() { Perform({TaskAction::kKeepRunning}); }

void Task::ChangeUser() { Perform({TaskAction::kChangeUser}); }

void Task::Rename(std::string_view name, uint64_t times) {
  TaskCommand command{TaskAction::kRename, times};
  name.copy(command.name.data(), command.name.size() - 1);
  Perform(command);
}

std::vector<DeliveredSignal> Task::TakeSignals(uint64_t awaited) {
  const TaskReply reply = Perform({TaskAction::kTakeSignals, awaited});
  return {reply.signals.begin(),
          reply.signals.begin() + std::min<uint64_t>(reply.value, reply.signals.size())};
}

int OverflowSignal() { return SIGRTMIN + 1; }

}  // namespace perfrig
