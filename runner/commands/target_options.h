// The options that say where cases run: here, in a VM, or over ssh.
#pragma once

#include "runner/cli/command.h"
#include "runner/targets/vm_run.h"

namespace perfrig {

class TargetOptions {
 public:
  std::vector<Option> Options();

  bool is_vm() const { return !image_.empty(); }

  // Refuses a plan that the target cannot run, before anything starts.
  Result<void> Prepare(const Plan& plan);
  // An error means that the run did not reach its end.
  Result<void> Run(const Plan& plan, RunObserver& observer) const;

  // These options again, for a command that reruns a case.
  std::vector<std::string> Words() const;

 private:
  std::string image_;
  std::string accelerator_;
  Repeated kernel_arguments_;
  std::string host_;
  std::optional<VmTarget> vm_;
};

}  // namespace perfrig
