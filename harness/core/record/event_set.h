// A list of events, each opened on every CPU and thread of a target.
#pragma once

#include <optional>
#include <vector>

#include "harness/core/events/event_spec.h"
#include "harness/core/record/opened_event.h"
#include "harness/core/record/session_target.h"

namespace perfrig {

struct EventInstance {
  OpenedEvent event;
  Cpu cpu = Cpu::kNone;
  Tid tid = Tid::kNone;
};

struct SessionEvent {
  EventSpec spec;  // As it was opened, after any fallback.
  std::vector<EventInstance> instances;
  std::optional<Error> unsupported;  // Why it has no instances, if the machine cannot count it.
  bool leads = true;                 // The members of its group follow it.
  std::string group_name;
};

class EventSet {
 public:
  // Whether a thread's event is opened once, or once for each CPU. Only the second can have a ring
  // and be inherited too.
  enum class Placement : uint8_t { kFollowThreads, kPerCpu };

  explicit EventSet(Kernel& kernel, Placement placement)
      : kernel_(&kernel), placement_(placement) {}

  // The group starts disabled. An unsupported event is no error: the next member takes its place.
  Result<void> Add(const GroupSpec& group, const SessionTarget& target);

  // Enables the groups that do not wait for an exec.
  Result<void> Enable() const;
  Result<void> Disable() const;

  const std::vector<SessionEvent>& events() const { return events_; }

 private:
  Result<std::vector<OpenArguments>> Places(const GroupSpec& group,
                                            const SessionTarget& target) const;
  // An error has the errno.
  Result<void> OpenEverywhere(SessionEvent& event, const std::vector<OpenArguments>& places) const;

  Kernel* kernel_;
  Placement placement_;
  std::vector<SessionEvent> events_;
};

}  // namespace perfrig
