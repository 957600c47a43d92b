#include "suites/capabilities/kernel_probing.h"

namespace perfrig {

Availability Refused(KernelRig& rig, std::string_view what, const Error& error) {
  const Errno refusal{error.error_number};
  const std::string cause = fmt::format("the kernel refuses {} ({})", what, refusal.ToString());
  const bool for_privilege = error.error_number == EACCES || error.error_number == EPERM;
  if (!for_privilege || rig.context().settings().disposable_kernel) {
    return Availability::Broken(cause);
  }
  return Availability::Absent(
             fmt::format("{}; perf_event_paranoid is {}", cause, rig.Sysctl("perf_event_paranoid")),
             "run as root, or in a VM with --kernel")
      .As("paranoid");
}

Availability ProbeByCounting(KernelRig& rig, std::string_view what, const Attr& attr,
                             const std::function<void(Task&, uint64_t)>& provoke) {
  constexpr uint64_t kOccurrences = 10;
  Task& task = rig.Spawn();
  const Result<TestEvent> event = rig.OpenIfAble(attr, task);
  if (!event) return Refused(rig, what, event.error());
  provoke(task, kOccurrences);
  const uint64_t count = event->Count();
  if (count == kOccurrences) return Availability::Present();
  return Availability::Broken(fmt::format("{} counted {} of {}", what, count, kOccurrences));
}

}  // namespace perfrig
