// What every kind of event promises. Each kind gets the whole contract as a suite of its own.
#pragma once

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {

// A kind of event, and a workload that makes it occur an exact number of times.
struct EventKind {
  Attr (*attr)(KernelRig& rig);
  void (*provoke)(Task& task, uint64_t times);
};

// Adds the contract's cases to a suite. Returns true, so that it can initialize a variable.
bool AddEventContract(std::string_view suite, EventKind kind);

}  // namespace perfrig
