// The letters after an event or a group, such as ":upp".
#pragma once

#include <string_view>

#include "harness/core/events/event_spec.h"
#include "harness/core/events/event_syntax.h"

namespace perfrig {

// Refuses an unknown letter and a repeated one.
Result<void> CheckModifiers(const EventText& text, std::string_view letters);

// Sets the attr's bits as perf 6.12 does. A group's letters add to the event's own.
Result<void> ApplyModifiers(std::string_view own, std::string_view of_group, bool leader,
                            EventSpec& event);

// "cycles" and "u" give "cycles:u"; "cpu/event=1/" gives "cpu/event=1/u", and "cycles:p"
// "cycles:pu".
std::string WithModifiers(std::string name, std::string_view letters);

}  // namespace perfrig
