// Counting towards a period, and all that follows when one ends: throttling, the refresh limit,
// the sample and the signals.
#pragma once

#include "fakes/kernel/sample_output.h"

namespace perfrig {

inline constexpr uint64_t kTickNanoseconds = 1'000'000;

// Adds to an active event. More than `overflows_per_tick` throttle a clock or a hardware event.
void AddToEvent(MockEvent& event, uint64_t amount, const Moment& moment, const Trigger& trigger,
                uint64_t overflows_per_tick);

// Lets a throttled event go on.
void Unthrottle(MockEvent& event, const Moment& moment);

}  // namespace perfrig
