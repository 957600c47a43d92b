// Tracepoints by name. task:task_rename is in every kernel that has any, and fires at will.
#pragma once

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {

inline constexpr std::string_view kRenameTracepoint = "task/task_rename";
inline constexpr std::string_view kSystemCallTracepoint = "syscalls/sys_enter_getpgid";

// `name` is "SYSTEM/EVENT". If tracefs is not mounted, it is mounted for this process alone.
Result<std::string> ReadEventFile(KernelRig& rig, std::string_view name, std::string_view file);
Attr TracepointAttr(KernelRig& rig, std::string_view name);

// kRenameTracepoint, and the work that it counts.
Attr Renames(KernelRig& rig);
void Rename(Task& task, uint64_t times);

}  // namespace perfrig
