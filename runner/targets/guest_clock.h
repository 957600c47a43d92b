// Keeps an emulated x86 guest's clocks right on a busy host.
#pragma once

#include <string>

namespace perfrig {

// Kernel arguments. The guest would calibrate its TSC against an emulated timer, and fall back to
// counting ticks if that is disturbed. Under emulation on x86 it has the host's TSC, so we tell it.
std::string EmulatedTscArguments();

}  // namespace perfrig
