#include "runner/commands/target_options.h"

#include "harness/core/base/subprocess.h"
#include "harness/core/base/text.h"
#include "runner/cli/option_helpers.h"
#include "runner/schedule/local_run.h"
#include "runner/targets/ssh_run.h"

namespace perfrig {
namespace {

Result<std::optional<Accelerator>> ParseAccelerator(const std::string& name) {
  if (name.empty() || name == "auto") return std::nullopt;
  if (name == "kvm") return Accelerator::kKvm;
  if (name == "tcg") return Accelerator::kTcg;
  return Fail("{}", UnknownWordMessage("accelerator", name, {"auto", "kvm", "tcg"}));
}

}  // namespace

std::vector<Option> TargetOptions::Options() {
  return {
      {"--kernel", NotEmpty(image_), "Boot this bzImage or arm64 Image in QEMU and run there",
       "IMAGE"},
      {"--accel", &accelerator_, "kvm or tcg (default: KVM where it works)", "KIND"},
      {"--append", &kernel_arguments_, "Add to the VM's kernel command line", "TEXT"},
      {"--ssh", NotEmpty(host_), "Run on this host, through your ssh and its configuration",
       "HOST"},
  };
}

Result<void> TargetOptions::Prepare(const Plan& plan) {
  const Settings& settings = plan.options.settings;
  if (is_vm() && !host_.empty()) return Fail("--kernel and --ssh exclude each other");
  if (!is_vm() && (!accelerator_.empty() || !kernel_arguments_.empty())) {
    return Fail("--accel and --append go with --kernel");
  }
  if (!is_vm() && host_.empty()) {
    if (settings.perf.empty() || FindProgram(settings.perf)) return {};
    return Fail("--perf: {} is not an executable file", settings.perf);
  }
  if (!settings.recordings.empty() || !plan.options.fork) {
    return Fail("--recordings and --no-fork work only on this machine");
  }
  if (!is_vm())
    return settings.gcov_prefix.empty() ? Result<void>() : Fail("--build does not go with --ssh");
  if (!settings.perf.empty())
    return Fail("--perf does not go with --kernel: the VM holds only perfrig");
  vm_ = PERFRIG_TRY(
      VmTarget::Prepare(image_, PERFRIG_TRY(ParseAccelerator(accelerator_)), kernel_arguments_));
  return {};
}

Result<void> TargetOptions::Run(const Plan& plan, RunObserver& observer) const {
  if (vm_) return vm_->Run(plan, observer);
  return host_.empty() ? RunHere(plan, observer) : RunOverSsh(host_, plan, observer);
}

std::vector<std::string> TargetOptions::Words() const {
  std::vector<std::string> words;
  AddOptionWords(words, "--kernel", {image_});
  AddOptionWords(words, "--accel", {accelerator_});
  AddOptionWords(words, "--append", kernel_arguments_);
  AddOptionWords(words, "--ssh", {host_});
  return words;
}

}  // namespace perfrig
