// A counter that is read without a system call: with rdpmc on x86, and mrs on arm64.
#pragma once

#include "harness/subjects/pmu/test_core.h"

namespace perfrig {

// Counts the user-mode instructions of the case's own thread, since only that can read the counter.
// The thread is moved to the core's CPU.
class OwnCounter {
 public:
  explicit OwnCounter(TestCore& core);

  const TestEvent& event() const { return event_; }

  // By the protocol of perf_event_mmap_page. Nothing if the kernel does not offer the counter.
  std::optional<uint64_t> TryRead();
  uint64_t Read();

 private:
  KernelRig& rig_;
  TestEvent event_;
};

}  // namespace perfrig
