// What a program does as far as the mock kernel is concerned. Its real instructions count for
// nothing: when it starts, it does a list of steps in virtual time, the same on every run and host.
#pragma once

#include <functional>
#include <optional>

#include "fakes/kernel/work.h"
#include "fakes/preload/protocol.h"

namespace perfrig {

struct Step {
  Work work;
  Cpu cpu{};
  uint64_t page_faults = 0;  // Taken before the work, on successive pages.
  // One of the model's own tasks that takes the step instead of the program, at its position.
  std::optional<Tid> task;
};

struct StartedProgram {
  preload::Landmarks landmarks;
  int cpus = 1;       // Of the machine.
  size_t serial = 0;  // How many programs have done their steps before it.
};

using MockWorkload = std::function<std::vector<Step>(const StartedProgram&)>;

// The mock kernel's text, as its /proc/kallsyms lists it.
inline constexpr Address kMockPageFault{0xffff'ffff'8100'3000};
inline constexpr std::string_view kMockKernelBuildId = "perfrig mock kernel.";
std::string MockKallsyms();

// Ordinary work with the innermost frame first: a call and a branch to each frame, loads and stores
// near `stack`, and registers that hold their own numbers.
Work WorkAt(std::vector<Address> user_frames, Address stack, uint64_t nanoseconds);

// Steps of a millisecond, with an equal stretch on each CPU in turn. Of every ten, five are in the
// program's entry point, three in malloc, one in free and one in the kernel, after a page fault.
MockWorkload StandardWorkload(uint64_t milliseconds);

}  // namespace perfrig
