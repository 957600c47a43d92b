// The recorded machine's processor, and its registers as perf_event numbers them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfrig {

enum class InstructionSet : uint8_t { kOther, kX86, kArm, kArm64, kPowerPc, kRiscV, kS390 };

// From what `uname -m` says. An empty name stands for this host's, as in perf.
InstructionSet InstructionSetOf(std::string_view machine);

// As `perf script` prints it, or "unknown".
std::string RegisterName(InstructionSet instruction_set, size_t number);

}  // namespace perfrig
