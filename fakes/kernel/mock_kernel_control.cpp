// The calls that change an open event: ioctl, prctl and fcntl.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "fakes/kernel/attr_checks.h"
#include "fakes/kernel/breakpoints.h"
#include "fakes/kernel/event_creation.h"
#include "fakes/kernel/mock_kernel.h"
#include "fakes/kernel/refusal.h"

namespace perfrig {
namespace {

using Action = void(MockEvent&, const Faults&);

void Enable(MockEvent& event, const Faults& /*faults*/) {
  if (event.state == EventState::kOff || event.state == EventState::kError) {
    event.state = EventState::kInactive;
  }
}

void Disable(MockEvent& event, const Faults& faults) {
  if (event.enabled() && !faults.Has("disable-ignored")) event.state = EventState::kOff;
  if (event.readable_by_user) event.UpdateUserPage();
}

// As on Linux, what exited children counted stays.
void Reset(MockEvent& event, const Faults& faults) {
  if (faults.Has("reset-clears-times")) event.own = {};
  if (!faults.Has("reset-ignored")) event.own.count = 0;
  event.UpdateUserPage();
}

Result<void> Apply(Action action, MockEvent& event, uintptr_t flags, const Faults& faults) {
  const bool group = (flags & PERF_IOC_FLAG_GROUP) != 0 && !faults.Has("group-flag-ignored");
  for (MockEvent* member : group ? event.Group() : std::vector{&event}) {
    for (MockEvent* copy : member->Family()) action(*copy, faults);
  }
  return {};
}

Result<void> Refresh(MockEvent& event, int overflows, const Faults& faults) {
  if (event.attr.inherit || !event.sampling()) {
    return Refuse(EINVAL, "only a sampling event that is not inherited can be refreshed");
  }
  event.overflow.allowed += overflows;
  Enable(event, faults);
  return {};
}

Result<void> ChangePeriod(MockEvent& event, const uint64_t* value, const MockMachine& machine) {
  if (value == nullptr) return Refuse(EFAULT, "no period");
  if (!event.sampling() || *value == 0) return Refuse(EINVAL, "the event has to keep sampling");
  PERFRIG_TRY(CheckPeriod(event.attr, *value, machine.sysctls()));
  if (machine.faults().Has("period-ioctl-ignored")) return {};
  event.attr.sample_period = *value;
  if (event.attr.freq) return {};
  event.SetPeriod(*value, machine.faults());
  // Linux ends the period of a running software event at once.
  const bool counted_by_kernel =
      event.source == EventSource::kSoftware || event.source == EventSource::kBreakpoint;
  if (counted_by_kernel && event.state == EventState::kActive) event.overflow.left = 1;
  return {};
}

Result<void> ModifyBreakpoint(MockEvent& event, Attr* given, const MockTask& caller,
                              const MockMachine& machine) {
  const Attr wanted = PERFRIG_TRY(AcceptAttr(given, machine));
  if (wanted.type != event.attr.type) return Refuse(EINVAL, "the type cannot change");
  if (event.source != EventSource::kBreakpoint) return Refuse(EOPNOTSUPP, "not a breakpoint");
  PERFRIG_TRY(CheckBreakpoint(wanted, caller));
  const auto modified = [&](Attr attr) {
    attr.bp_type = wanted.bp_type;
    attr.config1 = wanted.config1;
    attr.config2 = wanted.config2;
    attr.disabled = wanted.disabled;
    attr.sig_data = wanted.sig_data;
    return attr;
  };
  if (modified(event.attr) != wanted) return Refuse(EINVAL, "only the breakpoint can change");
  for (MockEvent* copy : event.Family()) {
    copy->attr = modified(copy->attr);
    (wanted.disabled ? Disable : Enable)(*copy, machine.faults());
  }
  return {};
}

}  // namespace

Result<void> MockKernel::Control(MockEvent& event, unsigned long request, uintptr_t argument) {
  const Faults& faults = machine_.faults();
  switch (request) {
    case PERF_EVENT_IOC_ENABLE:
      return Apply(Enable, event, argument, faults);
    case PERF_EVENT_IOC_DISABLE:
      return Apply(Disable, event, argument, faults);
    case PERF_EVENT_IOC_RESET:
      return Apply(Reset, event, argument, faults);
    case PERF_EVENT_IOC_REFRESH:
      return Refresh(event, static_cast<int>(argument), faults);
    case PERF_EVENT_IOC_PERIOD:
      return ChangePeriod(event, reinterpret_cast<const uint64_t*>(argument), machine_);
    case PERF_EVENT_IOC_SET_OUTPUT: {
      const EventFd output{static_cast<int>(argument)};
      return RedirectOutput(event, output == EventFd::kNone ? nullptr : PERFRIG_TRY(Lookup(output)),
                            faults);
    }
    case PERF_EVENT_IOC_SET_FILTER:
      if (argument != 0 && event.source == EventSource::kTracepoint) return {};
      return Refuse(argument == 0 ? EFAULT : EINVAL, "the event takes no filter");
    case PERF_EVENT_IOC_ID:
      if (argument == 0) return Refuse(EFAULT, "nowhere to put the id");
      *reinterpret_cast<EventId*>(argument) = event.id;
      return {};
    case PERF_EVENT_IOC_PAUSE_OUTPUT:
      if (event.ring == nullptr || !event.ring->has_data()) return Refuse(EINVAL, "no ring");
      event.ring->Pause(argument != 0);
      return {};
    case PERF_EVENT_IOC_MODIFY_ATTRIBUTES:
      return ModifyBreakpoint(event, reinterpret_cast<Attr*>(argument), *caller_, machine_);
    case PERF_EVENT_IOC_SET_BPF:
    case PERF_EVENT_IOC_QUERY_BPF:
      return Unmodelled("BPF");
    default:
      return Refuse(ENOTTY, "no such ioctl");
  }
}

Result<int> MockKernel::Ioctl(EventFd fd, unsigned long request, uintptr_t argument) {
  PERFRIG_TRY(Control(*PERFRIG_TRY(Enter(fd)), request, argument));
  machine_.Reschedule();
  return 0;
}

Result<void> MockKernel::Prctl(int option) {
  if (option != PR_TASK_PERF_EVENTS_ENABLE && option != PR_TASK_PERF_EVENTS_DISABLE) {
    return Unmodelled(fmt::format("prctl {}", option));
  }
  for (MockEvent* event :
       machine_.events().Where([&](const MockEvent& any) { return any.opener == caller_; })) {
    PERFRIG_TRY(Apply(option == PR_TASK_PERF_EVENTS_ENABLE ? Enable : Disable, *event, 0,
                      machine_.faults()));
  }
  machine_.Reschedule();
  return {};
}

Result<int> MockKernel::Fcntl(EventFd fd, int command, uintptr_t argument) {
  SignalRoute& route = PERFRIG_TRY(Enter(fd))->signal;
  switch (command) {
    case F_GETFD:
      return files_[fd].close_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD:
      files_[fd].close_on_exec = (argument & FD_CLOEXEC) != 0;
      return 0;
    case F_GETFL:
      return O_RDWR | (route.on ? O_ASYNC : 0);
    case F_SETFL:
      route.on = (argument & O_ASYNC) != 0;
      return 0;
    case F_SETSIG:
      route.number = static_cast<int>(argument);
      return 0;
    case F_SETOWN:
      route.owner = machine_.Find(Tid{static_cast<int>(argument)});
      if (route.owner == nullptr) return Refuse(ESRCH, "no such owner");
      return 0;
    default:
      return Unmodelled(fmt::format("fcntl {}", command));
  }
}

}  // namespace perfrig
