// perfrig as the first process of a VM.
#pragma once

namespace perfrig {

// Set on the kernel's command line, which hands it to init: the serial port for the events.
// Arguments would not do, since the kernel also passes init any word that it does not know.
inline constexpr const char* kGuestPortVariable = "PERFRIG_GUEST_PORT";

bool IsGuestInit();

// Mounts what the kernel has, runs the agent, and resets the machine.
[[noreturn]] void RunGuestInit();

}  // namespace perfrig
