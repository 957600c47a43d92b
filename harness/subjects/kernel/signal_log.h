// Keeps the signals that this process's threads receive, for each to look at later.
#pragma once

#include <initializer_list>
#include <span>

#include "fakes/kernel/mock_task.h"

namespace perfrig {

void LogSignals(std::initializer_list<int> numbers);

// Moves the calling thread's signals into `into`, as far as they fit, and returns their number.
// Waits up to two seconds for there to be `awaited` of them.
size_t TakeLoggedSignals(std::span<DeliveredSignal> into, size_t awaited);

}  // namespace perfrig
