// The file in which a JIT compiler tells `perf inject --jit` of its code.
#pragma once

#include <optional>

#include "fakes/objects/fake_object.h"

namespace perfrig {

// A function that was compiled, or moved.
struct JitCode {
  uint64_t time = 0;
  uint64_t index = 0;  // Names the function, for a later move.
  Address start{};
  uint32_t size = 0;
  std::optional<Address> moved_from;
  std::string name;
  std::string source;
  std::vector<FakeLine> lines;
};

// Of an x86-64 process, in this host's byte order.
std::string JitDumpText(Pid pid, const std::vector<JitCode>& history);

}  // namespace perfrig
