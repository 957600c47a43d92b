#include "harness/core/symbols/call_frame_table.h"

#include <elfutils/libdw.h>

#include <array>
#include <cstdlib>
#include <span>

namespace perfrig {
namespace {

DwarfExpression Copy(std::span<const Dwarf_Op> operations) {
  DwarfExpression expression;
  expression.reserve(operations.size());
  for (const Dwarf_Op& op : operations) expression.push_back({op.atom, op.number, op.number2});
  return expression;
}

std::optional<FrameRule> RuleOf(Dwarf_Frame* frame) {
  FrameRule rule;
  const int return_register = dwarf_frame_info(frame, nullptr, nullptr, &rule.is_signal_frame);
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (return_register < 0 || dwarf_frame_cfa(frame, &operations, &count) != 0) return std::nullopt;
  rule.return_register = return_register;
  rule.frame_address = Copy({operations, count});

  for (int number = 0; number <= std::min(return_register, FrameRule::kRegisters - 1); ++number) {
    std::array<Dwarf_Op, 3> space;
    if (dwarf_frame_register(frame, number, space.data(), &operations, &count) != 0) continue;
    if (count != 0) {
      rule.saved.push_back({static_cast<uint16_t>(number), Copy({operations, count})});
    } else if (number == return_register) {
      // No operations at a non-null address is how libdw says "undefined".
      rule.is_outermost = operations != nullptr;
    }
  }
  return rule;
}

}  // namespace

CallFrameTable::~CallFrameTable() {
  dwarf_cfi_end(eh_frame_.value_or(nullptr));
  dwarf_end(dwarf_.value_or(nullptr));
}

const FrameRule* CallFrameTable::Find(ElfAddress address) {
  const auto row = by_end_.upper_bound(address);
  if (row != by_end_.end() && row->second.first <= address) return &row->second.rule;
  const FrameRule* rule = Read(EhFrame(), address);
  return rule ? rule : Read(DebugFrame(), address);
}

const FrameRule* CallFrameTable::Read(Dwarf_CFI* table, ElfAddress address) {
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(table, Raw(address), &frame) != 0) return nullptr;
  const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, &std::free);
  // Only the end can be trusted: after a restore_state, libdw gives the remembered row's start.
  Dwarf_Addr end = 0;
  dwarf_frame_info(frame, nullptr, &end, nullptr);
  auto row = by_end_.find(ElfAddress{end});
  if (row == by_end_.end()) {
    std::optional<FrameRule> rule = RuleOf(frame);
    if (!rule) return nullptr;
    row = by_end_.emplace(ElfAddress{end}, Row{.rule = std::move(*rule)}).first;
  }
  row->second.first = address;
  return &row->second.rule;
}

Dwarf_CFI* CallFrameTable::EhFrame() {
  if (!eh_frame_) eh_frame_ = files_.binary ? dwarf_getcfi_elf(files_.binary->handle()) : nullptr;
  return *eh_frame_;
}

Dwarf_CFI* CallFrameTable::DebugFrame() {
  if (!dwarf_) {
    dwarf_ = nullptr;
    for (const ElfFile* file : {files_.binary.get(), files_.dwarf.get()}) {
      if (*dwarf_ || !file || !file->FindSection(".debug_frame")) continue;
      dwarf_ = dwarf_begin_elf(file->handle(), DWARF_C_READ, nullptr);
    }
  }
  return dwarf_getcfi(*dwarf_);
}

}  // namespace perfrig
