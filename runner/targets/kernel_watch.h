// Fails a case during which the kernel warned or became tainted. It takes one case at a time for
// the blame to be sure, so only a VM uses it.
#pragma once

#include "harness/core/base/file_descriptor.h"
#include "harness/suite/case_result.h"

namespace perfrig {

// The lines of /dev/kmsg records, from the first that reports a kernel bug; empty if none does.
std::string KernelComplaint(const std::vector<std::string>& records);

class KernelWatch {
 public:
  // What the kernel said until now is nobody's fault.
  KernelWatch();

  void Inspect(CaseResult& result);

 private:
  std::vector<std::string> NewRecords() const;

  FileDescriptor log_;
  uint64_t taint_;
};

}  // namespace perfrig
