#include "fakes/objects/dwarf_writer.h"

#include <dwarf.h>

#include <algorithm>

#include "harness/core/base/byte_writer.h"

namespace perfrig {
namespace {

constexpr uint16_t kDwarfVersion = 4;

class DwarfWriter : public ByteWriter {
 public:
  explicit DwarfWriter(const FakeObject& object)
      : ByteWriter(object.order), address_size_(object.is_64_bit ? 8 : 4) {}

  uint8_t address_size() const { return address_size_; }

  void WriteEach(std::initializer_list<uint8_t> bytes) {
    for (const uint8_t byte : bytes) Write(byte);
  }
  void WriteAddress(uint64_t address) {
    address_size_ == 8 ? Write(address) : Write(static_cast<uint32_t>(address));
  }
  // Signed LEB128. Of a number that is not negative, it is also a valid unsigned one.
  void WriteLeb(int64_t value) {
    for (; value < -64 || value > 63; value >>= 7) Write<uint8_t>((value & 0x7f) | 0x80);
    Write<uint8_t>(value & 0x7f);
  }
  // What `write_body` writes, behind its 32-bit length.
  template <typename Body>
  void WithLength(Body write_body) {
    const size_t start = size();
    Write<uint32_t>(0);
    write_body();
    Overwrite<uint32_t>(start, size() - start - sizeof(uint32_t));
  }

 private:
  uint8_t address_size_;
};

enum Abbreviation : uint8_t { kEnd, kUnit, kFunction, kInlineOrigin, kInlineCall };

void WriteAbbreviations(DwarfWriter& out) {
  out.WriteEach({kUnit, DW_TAG_compile_unit, DW_CHILDREN_yes, DW_AT_name, DW_FORM_string,
                 DW_AT_language, DW_FORM_data1, DW_AT_stmt_list, DW_FORM_sec_offset, DW_AT_low_pc,
                 DW_FORM_addr, DW_AT_high_pc, DW_FORM_udata, 0, 0});
  out.WriteEach({kFunction, DW_TAG_subprogram, DW_CHILDREN_yes, DW_AT_name, DW_FORM_string,
                 DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_udata, 0, 0});
  out.WriteEach({kInlineOrigin, DW_TAG_subprogram, DW_CHILDREN_no, DW_AT_name, DW_FORM_string,
                 DW_AT_inline, DW_FORM_data1, 0, 0});
  out.WriteEach({kInlineCall, DW_TAG_inlined_subroutine, DW_CHILDREN_yes, DW_AT_abstract_origin,
                 DW_FORM_ref4, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_udata,
                 DW_AT_call_file, DW_FORM_data1, DW_AT_call_line, DW_FORM_udata, 0, 0});
  out.Write(kEnd);
}

void WriteRange(ElfAddress start, uint64_t size, DwarfWriter& out) {
  out.WriteAddress(Raw(start));
  out.WriteLeb(size);
}

// `origins` are the offsets of the inlined functions' own entries.
void WriteInlineCalls(const FakeSymbol& symbol, const std::vector<uint32_t>& origins,
                      DwarfWriter& out) {
  std::vector<uint64_t> open_ends;
  for (size_t i = 0; i < symbol.inlines.size(); ++i) {
    const FakeInline& call = symbol.inlines[i];
    for (; !open_ends.empty() && open_ends.back() <= call.offset; open_ends.pop_back()) {
      out.Write(kEnd);
    }
    out.Write(kInlineCall);
    out.Write(origins[i]);
    WriteRange(symbol.address + call.offset, call.size, out);
    out.Write<uint8_t>(1);  // The unit's only file.
    out.WriteLeb(call.call_line);
    open_ends.push_back(call.offset + call.size);
  }
  out.WriteZeros(open_ends.size());
}

void WriteUnit(const FakeSymbol& symbol, uint32_t line_program, DwarfWriter& out) {
  const size_t start = out.size();
  out.WithLength([&] {
    out.Write(kDwarfVersion);
    out.Write<uint32_t>(0);  // All units share one table of abbreviations.
    out.WriteEach({out.address_size(), kUnit});
    out.WriteCString(symbol.source);
    out.Write<uint8_t>(DW_LANG_C99);
    out.Write(line_program);
    WriteRange(symbol.address, symbol.size, out);
    std::vector<uint32_t> origins;
    for (const FakeInline& call : symbol.inlines) {
      origins.push_back(out.size() - start);
      out.Write(kInlineOrigin);
      out.WriteCString(call.name);
      out.Write<uint8_t>(DW_INL_inlined);
    }
    out.Write(kFunction);
    out.WriteCString(symbol.name);
    WriteRange(symbol.address, symbol.size, out);
    WriteInlineCalls(symbol, origins, out);
    out.WriteEach({kEnd, kEnd});
  });
}

void WriteLineHeader(const FakeSymbol& symbol, DwarfWriter& out) {
  // Instruction length, operations per instruction, is_stmt, line base, line range, opcode base.
  out.WriteEach({1, 1, 1, 0, 1, 13});
  out.WriteEach({0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1});  // Operands of each standard opcode.
  out.Write<uint8_t>(0);                                // No directories.
  out.WriteCString(symbol.source);
  out.WriteZeros(4);  // Its directory, time and size; no more files.
}

void WriteLineProgram(const FakeSymbol& symbol, DwarfWriter& out) {
  const auto set_address = [&](uint64_t offset) {
    out.WriteEach({0, static_cast<uint8_t>(1 + out.address_size()), DW_LNE_set_address});
    out.WriteAddress(Raw(symbol.address + offset));
  };
  out.WithLength([&] {
    out.Write(kDwarfVersion);
    out.WithLength([&] { WriteLineHeader(symbol, out); });
    int64_t line = 1;
    for (const FakeLine& row : symbol.lines) {
      set_address(row.offset);
      out.Write<uint8_t>(DW_LNS_advance_line);
      out.WriteLeb(row.line - std::exchange(line, row.line));
      out.Write<uint8_t>(DW_LNS_copy);
    }
    set_address(symbol.size);
    out.WriteEach({0, 1, DW_LNE_end_sequence});
  });
}

void WriteAddressRange(const FakeSymbol& symbol, uint32_t unit, DwarfWriter& out) {
  out.WithLength([&] {
    out.Write<uint16_t>(2);  // This section's own version.
    out.Write(unit);
    out.Write(out.address_size());
    out.WriteZeros(5);  // No segment selector, and padding to 16.
    for (const uint64_t word : {Raw(symbol.address), symbol.size}) out.WriteAddress(word);
    out.WriteZeros(2 * out.address_size());
  });
}

// DWARF's numbers for x86-64 registers.
constexpr uint8_t kStackPointer = 7;
constexpr uint8_t kReturnAddress = 16;
constexpr uint8_t kRelativeToItself = DW_EH_PE_pcrel | DW_EH_PE_sdata4;

void PadWithNops(DwarfWriter& out) { out.WriteZeros(AlignUp(out.size(), 4) - out.size()); }

// On entry the return address is at the top of the stack.
void WriteCommonFrameEntry(DwarfWriter& out) {
  out.WithLength([&] {
    out.Write<uint32_t>(0);
    out.Write<uint8_t>(1);
    out.WriteCString("zR");
    out.WriteLeb(1);   // Code alignment.
    out.WriteLeb(-8);  // Data alignment.
    out.WriteEach({kReturnAddress, 1, kRelativeToItself});
    out.WriteEach({DW_CFA_def_cfa, kStackPointer, 8, DW_CFA_offset | kReturnAddress, 1});
    PadWithNops(out);
  });
}

void WriteFrameEntry(const FakeSymbol& symbol, ElfAddress section, DwarfWriter& out) {
  out.WithLength([&] {
    out.Write<uint32_t>(out.size());  // Back to the common entry.
    out.Write<uint32_t>(symbol.address - (section + out.size()));
    out.Write<uint32_t>(symbol.size);
    out.WriteEach({0, DW_CFA_def_cfa_offset});
    out.WriteLeb(symbol.frame_size);
    PadWithNops(out);
  });
}

}  // namespace

DebugSections BuildDebugSections(const FakeObject& object) {
  DwarfWriter abbreviations(object), info(object), lines(object), ranges(object);
  WriteAbbreviations(abbreviations);
  for (const FakeSymbol& symbol : object.symbols) {
    if (symbol.source.empty()) continue;
    WriteAddressRange(symbol, info.size(), ranges);
    WriteUnit(symbol, lines.size(), info);
    WriteLineProgram(symbol, lines);
  }
  return {abbreviations.Take(), info.Take(), lines.Take(), ranges.Take()};
}

UnwindSections BuildUnwindSections(const FakeObject& object, ElfAddress index_address) {
  std::vector<FakeSymbol> functions = object.symbols;
  std::erase_if(functions, [](const FakeSymbol& symbol) { return symbol.frame_size == 0; });
  if (functions.empty()) return {};
  std::ranges::sort(functions, {}, &FakeSymbol::address);

  const uint32_t index_size = 12 + 8 * functions.size();
  DwarfWriter index(object), frames(object);
  index.WriteEach({1, kRelativeToItself, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4});
  index.Write<uint32_t>(index_size - index.size());
  index.Write<uint32_t>(functions.size());
  WriteCommonFrameEntry(frames);
  for (const FakeSymbol& function : functions) {
    index.Write<uint32_t>(function.address - index_address);
    index.Write<uint32_t>(index_size + frames.size());
    WriteFrameEntry(function, index_address + index_size, frames);
  }
  frames.Write<uint32_t>(0);
  return {index.Take(), frames.Take()};
}

}  // namespace perfrig
