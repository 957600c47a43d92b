// What a program asked of the mock kernel, and what it got.
#pragma once

#include "fakes/preload/protocol.h"
#include "harness/core/abi/counter_reading.h"
#include "harness/core/kernel/kernel.h"

namespace perfrig {

struct LoggedCall {
  // One line: "4242 open event=1 tid=0 cpu=-1 group=0 flags=0x8 type=1 size=136 ... -> ok".
  std::string ToString() const;

  preload::Call call{};
  Tid caller{};
  // Events are numbered from 1 in the order of their opening. Zero: none, or a refused one.
  uint32_t event = 0;
  std::string detail;  // The arguments of any call but an open.
  Result<int64_t> result = 0;
  std::optional<CounterReading> reading;  // What a read gave.

  // An open's arguments, as the program gave them.
  Attr attr;
  Tid tid{};
  Cpu cpu = Cpu::kNone;
  uint32_t group = 0;
  Flags<OpenFlag> flags;
};

// "ENABLE", or a number.
std::string IoctlName(uint64_t request);

}  // namespace perfrig
