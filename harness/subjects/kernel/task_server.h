// The code that runs inside a Task on Linux.
//
// Every task shares the case's descriptor table, so a descriptor that the case closes is really
// closed. Nothing here allocates or locks: threads are made with a bare clone, and a stray page
// fault would spoil a count.
#pragma once

#include "harness/core/base/result.h"
#include "harness/subjects/kernel/task_command.h"

namespace perfrig {

// Maps kWatchedPage and starts to log signals. New tasks inherit both.
Result<void> PrepareProcessForTasks();

// Does what the command says in the calling thread.
TaskReply PerformHere(const TaskCommand& command);

}  // namespace perfrig
