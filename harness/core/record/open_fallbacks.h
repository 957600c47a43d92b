// Opening an event as a user wants it: with what this kernel and this user's rights allow.
#pragma once

#include "harness/core/base/version.h"
#include "harness/core/events/event_spec.h"
#include "harness/core/record/opened_event.h"

namespace perfrig {

// Tries, as far as the kernel refuses: a lower precision for :P, the attr without what older
// kernels and simple PMUs reject, and user space alone. Leaves in `event` the attr that opened and
// a name that is true of it. On an error `event` is as it was.
Result<OpenedEvent> OpenWithFallbacks(Kernel& kernel, EventSpec& event,
                                      const OpenArguments& arguments);

// Before this release, Arm's driver refuses a generic event that names its PMU.
inline constexpr Version kArmExtendedTypesSince{6, 6};

// For such an event, the same attr with the PMU's own type and code.
std::optional<Attr> ByArmAlias(const SystemFiles& files, Attr attr);

// Whether perf_event_open's errno says that the machine cannot count the event.
bool MeansUnsupported(int error_number);

// "cannot open NAME: ", the errno's text, and its likely cause and remedy.
Failure ExplainOpenFailure(const SystemFiles& files, const EventSpec& event,
                           const OpenArguments& arguments, int error_number);

}  // namespace perfrig
