// All that differs between the subjects `kernel` and `mock`.
#pragma once

#include <memory>

#include "fakes/kernel/hardware.h"
#include "harness/core/kernel/kernel.h"
#include "harness/subjects/kernel/task.h"
#include "harness/suite/case_context.h"

namespace perfrig {

class Host {
 public:
  virtual ~Host() = default;

  virtual Kernel& kernel() = 0;
  // The thread that runs the case.
  virtual Task& self() = 0;
  // The CPUs that it may use.
  virtual std::vector<Cpu> Cpus() = 0;
  // Nothing if the kernel lacks that clock.
  virtual std::optional<uint64_t> Now(clockid_t clock) = 0;
  // rdpmc or mrs, on the calling thread's CPU.
  virtual uint64_t ReadCounterRegister(uint32_t counter) = 0;
  // `name` is a file in /proc/sys/kernel.
  virtual Result<void> WriteSysctl(const std::string& name, int value) = 0;
  // Of the capabilities that the case started with, leaves it those in this mask of CAP_ bits.
  virtual Result<void> LimitCapabilities(uint64_t mask) = 0;
};

std::unique_ptr<Host> MakeLinuxHost(CaseContext& context);
// When it goes, it fails the case for any use of what the mock kernel does not model.
std::unique_ptr<Host> MakeMockHost(HardwareModel hardware, const std::vector<std::string>& faults);

}  // namespace perfrig
