// kprobes and uprobes, made through their PMUs and so gone when the event closes.
#pragma once

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {

#if defined(__x86_64__)
inline constexpr const char* kKernelFunction = "__x64_sys_getpgid";
#else
inline constexpr const char* kKernelFunction = "__arm64_sys_getpgid";
#endif

// `name` is a kernel function or a file's path, and has to outlive the attr.
Attr ProbeAttr(KernelRig& rig, std::string_view pmu, const char* name, uint64_t offset = 0);
// They count Task::SystemCall() and Task::Call().
Attr Kprobe(KernelRig& rig);
Attr Uprobe(KernelRig& rig);

// Where this program's file has what is loaded at `address`.
uint64_t OffsetInProgram(Address address);

}  // namespace perfrig
