// What a Task can be told to do. Both types are plain bytes, so that they fit through a pipe.
#pragma once

#include <array>

#include "fakes/kernel/mock_task.h"

namespace perfrig {

// Task's methods say what each means.
enum class TaskAction : uint8_t {
  kStore,
  kLoad,
  kCall,
  kTouchPages,
  kSystemCall,
  kSpin,
  kNap,
  kExecute,
  kMap,
  kMoveTo,
  kKeepRunning,
  kChangeUser,
  kRename,
  kFork,
  kStartThread,
  kExec,
  kExit,
  kCpuTime,
  kSwitches,
  kTakeSignals,
};

// A task's ends of its two pipes.
struct TaskChannel {
  int commands = -1;
  int replies = -1;
};

struct MappingRequest {
  uint32_t protection = 0;
  uint32_t flags = 0;  // MAP_PRIVATE or MAP_SHARED, and any others.
  size_t pages = 1;
  size_t first_page = 0;  // In the file.
};

struct TaskCommand {
  TaskAction action{};
  uint64_t count = 0;  // Or the action's one number.
  Address address{};
  uint64_t stride = 0;
  std::array<char, 32> name = {};
  MappingRequest mapping;
  int file = -1;
  TaskChannel channel;
  uint64_t (*routine)(uint64_t) = nullptr;
};

struct TaskReply {
  int error_number = 0;
  uint64_t value = 0;  // With kTakeSignals, their number.
  std::array<DeliveredSignal, 64> signals;
};

}  // namespace perfrig
