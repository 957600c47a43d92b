// What the kernel suites use besides perf_event, and a minimal kernel may lack.
#pragma once

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {

// The physical address of the page at `address`. Needs "proc.pagemap".
uint64_t PhysicalPage(const Task& task, Address address);

// unshare(2), for Task::Execute(). Returns the errno, or zero.
uint64_t Unshare(uint64_t kinds);

}  // namespace perfrig
