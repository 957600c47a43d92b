// The smallest BPF program. Needs "bpf".
#pragma once

#include <linux/bpf.h>

#include "harness/core/base/file_descriptor.h"
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {

// It is named "perfrig", and only returns `result`.
Result<FileDescriptor> LoadProgram(int result, bpf_prog_type type = BPF_PROG_TYPE_PERF_EVENT);

// What bpf(2) says about a program.
struct ProgramInfo {
  explicit ProgramInfo(const FileDescriptor& program);

  bpf_prog_info info = {};
  Address start{};  // Zero if kptr_restrict hides it.
};

}  // namespace perfrig
