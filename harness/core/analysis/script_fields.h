// Which fields `script` prints for each event: perf's defaults, as changed by -F.
#pragma once

#include <array>

#include "harness/core/perfdata/metadata.h"

namespace perfrig {

enum class ScriptField : uint32_t {
  kComm = 1 << 0,
  kPid = 1 << 1,
  kTid = 1 << 2,
  kCpu = 1 << 3,
  kTime = 1 << 4,
  kPeriod = 1 << 5,
  kEvent = 1 << 6,
  kTrace = 1 << 7,
  kAddr = 1 << 8,
  kDataSrc = 1 << 9,
  kWeight = 1 << 10,
  kInstructionLatency = 1 << 11,
  kRetireLatency = 1 << 12,
  kIp = 1 << 13,
  kSymbol = 1 << 14,
  kSymbolOffset = 1 << 15,
  kDso = 1 << 16,
  kSourceLine = 1 << 17,
  kInterruptRegisters = 1 << 18,
  kUserRegisters = 1 << 19,
  kBranchStack = 1 << 20,
  kPhysAddr = 1 << 21,
  kDataPageSize = 1 << 22,
  kCodePageSize = 1 << 23,
};
template <>
inline constexpr bool kIsFlagBit<ScriptField> = true;
using ScriptFields = Flags<ScriptField>;

class FieldSelection {
 public:
  FieldSelection();

  // One -F: "comm,ip,sym" replaces the fields and "+pid,-period" changes them. After "hw:", "sw:",
  // "trace:", "raw:" or "break:" it applies to that type of event alone.
  Result<void> Apply(std::string_view text);

  // A default field that the samples lack is dropped, and one that was asked for is an error. As in
  // perf, all events of one type print alike.
  Result<ScriptFields> For(const Event& event, const Metadata& metadata, bool callchains) const;

 private:
  struct Choice {
    ScriptFields fields;
    ScriptFields asked_for;
    bool is_default = true;
  };

  // By EventType, and last for all other PMUs.
  std::array<Choice, 7> choices_;
};

}  // namespace perfrig
