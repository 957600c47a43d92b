// Runs a plan on a kernel image. A panic or a hang is pinned on the case that was running, and the
// rest run after a reboot.
#pragma once

#include "harness/core/base/mapped_file.h"
#include "runner/schedule/plan.h"
#include "runner/targets/virtual_machine.h"

namespace perfrig {

class VmTarget {
 public:
  // Checks the image. Without an accelerator: KVM if the guest boots under it, or else emulation.
  static Result<VmTarget> Prepare(const std::string& image, std::optional<Accelerator> accelerator,
                                  std::vector<std::string> kernel_arguments);

  Result<void> Run(const Plan& plan, RunObserver& observer) const;

 private:
  VmSpec spec_;
  bool may_fall_back_ = false;
};

}  // namespace perfrig
