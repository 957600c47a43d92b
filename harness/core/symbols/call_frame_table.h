// Call frame information from .eh_frame and .debug_frame, through libdw.
#pragma once

#include <absl/container/inlined_vector.h>

#include <map>
#include <memory>
#include <vector>

#include "harness/core/symbols/symbol_search.h"

struct Dwarf;
struct Dwarf_CFI_s;

namespace perfrig {

// One step of a DWARF expression.
struct DwarfOperation {
  uint8_t code = 0;
  uint64_t first = 0;
  uint64_t second = 0;
};
// Nearly all are a base and an offset.
using DwarfExpression = absl::InlinedVector<DwarfOperation, 2>;

// How to get the caller's registers at some run of instructions. Registers have DWARF's numbers.
struct FrameRule {
  // On x86-64 and arm64: the general registers, and then the return address.
  static constexpr uint16_t kRegisters = 33;

  struct Saved {
    uint16_t number = 0;  // Below kRegisters.
    DwarfExpression location;
  };

  DwarfExpression frame_address;  // Its value is the caller's stack pointer.
  std::vector<Saved> saved;       // The other registers keep their values.
  uint16_t return_register = 0;
  bool is_outermost = false;
  bool is_signal_frame = false;  // The "caller" was interrupted: its address is no return address.
};

class CallFrameTable {
 public:
  explicit CallFrameTable(ObjectFiles files) : files_(std::move(files)) {}
  CallFrameTable(const CallFrameTable&) = delete;
  ~CallFrameTable();

  // Null if no rule covers the address. Each rule is worked out once.
  const FrameRule* Find(ElfAddress address);

 private:
  // A rule, and the lowest address that is known to have it.
  struct Row {
    ElfAddress first{};
    FrameRule rule;
  };

  const FrameRule* Read(Dwarf_CFI_s* table, ElfAddress address);
  Dwarf_CFI_s* EhFrame();
  Dwarf_CFI_s* DebugFrame();

  ObjectFiles files_;
  std::optional<Dwarf_CFI_s*> eh_frame_;
  std::optional<Dwarf*> dwarf_;
  std::map<ElfAddress, Row> by_end_;
};

}  // namespace perfrig
