// What the kernel's capability probes share.
#pragma once

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {

// Absent if the kernel refused for want of privilege, which never happens to root in our own VM.
// Any other refusal is a defect.
Availability Refused(KernelRig& rig, std::string_view what, const Error& error);

// Present if the event counts exactly what `provoke` does in a new task.
Availability ProbeByCounting(KernelRig& rig, std::string_view what, const Attr& attr,
                             const std::function<void(Task&, uint64_t)>& provoke);

}  // namespace perfrig
