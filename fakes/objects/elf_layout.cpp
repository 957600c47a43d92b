#include "fakes/objects/elf_layout.h"

#include <algorithm>

#include "fakes/objects/dwarf_writer.h"
#include "harness/core/base/byte_writer.h"

namespace perfrig {
namespace {

constexpr uint64_t kPageSize = 0x1000;
constexpr uint64_t kPltEntrySize = 16;
constexpr size_t kMostSegments = 6;  // Their headers must fit FakeObject::kHeaderSpace.

std::vector<FakeSegment> SegmentsOf(const FakeObject& object) {
  if (!object.segments.empty()) return object.segments;
  uint64_t end = 1;
  for (const FakeSymbol& symbol : object.symbols) {
    const uint64_t its_end = Raw(symbol.address) + std::max<uint64_t>(symbol.size, 1);
    if (its_end <= FakeObject::kLargestFile) end = std::max(end, its_end);
  }
  // A module's addresses count from the start of its text.
  const bool relocatable = object.kind == FakeObject::Kind::kRelocatable;
  return {{.offset = FileOffset{relocatable ? FakeObject::kHeaderSpace : 0},
           .size = AlignUp(end, kPageSize)}};
}

uint8_t InfoOf(const FakeSymbol& symbol) {
  constexpr uint8_t kBindings[] = {STB_GLOBAL, STB_LOCAL, STB_WEAK};
  constexpr uint8_t kTypes[] = {STT_FUNC, STT_OBJECT, STT_NOTYPE, STT_GNU_IFUNC};
  return ELF64_ST_INFO(kBindings[Raw(symbol.binding)], kTypes[Raw(symbol.type)]);
}

uint32_t AddString(std::string_view text, ByteWriter& table) {
  if (table.size() == 0) table.WriteCString("");
  const uint32_t offset = table.size();
  table.WriteCString(text);
  return offset;
}

void AddNote(std::string_view owner, uint32_t type, Bytes content, ByteWriter& out) {
  out.Write<uint32_t>(owner.size() + 1);
  out.Write<uint32_t>(content.size());
  out.Write(type);
  out.WriteCString(owner, 4);
  out.WriteBytes(content);
  out.WriteZeros(AlignUp(out.size(), 4) - out.size());
}

class LayoutBuilder {
 public:
  explicit LayoutBuilder(const FakeObject& object) : object_(object) {}

  Result<ElfLayout> Build() && {
    PERFRIG_TRY(AddSegments());
    PERFRIG_TRY(AddSymbolTable(/*dynamic=*/true));
    const uint32_t dynamic_symbols = last_index();
    AddPlt();
    AddBoundPlt(dynamic_symbols);
    PERFRIG_TRY(AddSymbolTable(/*dynamic=*/false));
    AddUnwindSections();
    AddIdentity();
    AddDebugSections();
    AddSectionNames();
    if (object_.kind == FakeObject::Kind::kRelocatable) layout_.segments.clear();
    return std::move(layout_);
  }

 private:
  // The index of the section that was added last.
  uint32_t last_index() const { return layout_.sections.size(); }

  ElfSection& Add(std::string name, uint32_t type, std::vector<std::byte> bytes = {}) {
    const Elf64_Shdr header = {.sh_type = type, .sh_size = bytes.size(), .sh_addralign = 1};
    return layout_.sections.emplace_back(ElfSection{std::move(name), header, std::move(bytes)});
  }

  // Puts a section at the end of the last segment, which grows.
  Elf64_Shdr& AddLoaded(std::string name, uint64_t flags, std::vector<std::byte> bytes) {
    Elf64_Phdr& segment = layout_.segments.back();
    const bool has_bytes = object_.kind != FakeObject::Kind::kDebugOnly;
    ElfSection& section = Add(std::move(name), has_bytes ? SHT_PROGBITS : SHT_NOBITS, bytes);
    section.header.sh_flags = SHF_ALLOC | flags;
    section.header.sh_offset = segment.p_offset + segment.p_memsz;
    section.header.sh_addr = segment.p_vaddr + segment.p_memsz;
    segment.p_memsz += bytes.size();
    if (has_bytes) segment.p_filesz = segment.p_memsz;
    return section.header;
  }

  Result<void> AddSegments() {
    const std::vector<FakeSegment> segments = SegmentsOf(object_);
    if (segments.size() > kMostSegments) return Fail("more than {} segments", kMostSegments);
    uint64_t used = FakeObject::kHeaderSpace;
    for (const FakeSegment& segment : segments) {
      const uint64_t offset = Raw(segment.offset);
      if (std::max(offset, segment.size) > FakeObject::kLargestFile) {
        return Fail("a segment's offset and size are at most {:#x}", FakeObject::kLargestFile);
      }
      if (offset + segment.size <= used || (offset < used && !layout_.segments.empty())) {
        return Fail("the segment at offset {:#x} overlaps what comes before it", offset);
      }
      const uint64_t headers = std::max(used, offset) - offset;
      const uint32_t access = segment.executable ? PF_R | PF_X : PF_R | PF_W;
      layout_.segments.push_back({PT_LOAD, access, offset, Raw(segment.address),
                                  Raw(segment.address), 0, headers, kPageSize});
      AddLoaded(SectionName(segment), segment.executable ? SHF_EXECINSTR : SHF_WRITE,
                std::vector<std::byte>(segment.size - headers));
      used = offset + segment.size;
    }
    return {};
  }

  std::string SectionName(const FakeSegment& segment) const {
    if (!segment.section.empty()) return segment.section;
    const std::string name = segment.executable ? ".text" : ".data";
    const bool taken = std::ranges::count(layout_.sections, name, &ElfSection::name) != 0;
    return taken ? fmt::format("{}.{}", name, last_index()) : name;
  }

  Result<uint16_t> SectionOf(const FakeSymbol& symbol) const {
    for (size_t i = 0; i < layout_.segments.size(); ++i) {
      const Elf64_Shdr& header = layout_.sections[i].header;
      if (Raw(symbol.address) - header.sh_addr < header.sh_size) return i + 1;
    }
    return Fail("symbol '{}' at {:#x} is in no segment, or in the file's first {:#x} bytes",
                symbol.name, symbol.address, FakeObject::kHeaderSpace);
  }

  // In .dynsym, the imports come last.
  Result<void> AddSymbolTable(bool dynamic) {
    std::vector<Elf64_Sym> table(1);
    ByteWriter names;
    for (const FakeSymbol& symbol : object_.symbols) {
      if (symbol.dynamic != dynamic) continue;
      table.push_back({AddString(symbol.name, names), InfoOf(symbol),
                       static_cast<uint8_t>(symbol.hidden ? STV_HIDDEN : STV_DEFAULT),
                       PERFRIG_TRY(SectionOf(symbol)), Raw(symbol.address), symbol.size});
    }
    for (const auto* imports : {&object_.bound_imports, &object_.imports}) {
      for (const std::string& name : *imports) {
        if (dynamic) table.push_back({AddString(name, names), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC)});
      }
    }
    if (table.size() == 1) return {};
    const auto globals = std::stable_partition(table.begin(), table.end(), [](const auto& entry) {
      return ELF64_ST_BIND(entry.st_info) == STB_LOCAL;
    });
    Add(dynamic ? ".dynstr" : ".strtab", SHT_STRTAB, names.Take());
    ElfSection& section = dynamic ? Add(".dynsym", SHT_DYNSYM) : Add(".symtab", SHT_SYMTAB);
    section.header.sh_link = last_index() - 1;
    section.header.sh_info = globals - table.begin();
    section.symbols = std::move(table);
    return {};
  }

  // Directly after .dynsym.
  void AddPlt() {
    const size_t count = object_.imports.size();
    if (count == 0) return;
    const size_t first_import = layout_.sections.back().symbols.size() - count;
    ElfSection& section = Add(".rela.plt", SHT_RELA);
    section.header.sh_link = last_index() - 1;
    for (size_t i = 0; i < count; ++i) {
      section.relocations.push_back({8 * i, ELF64_R_INFO(first_import + i, R_X86_64_JUMP_SLOT)});
    }
    AddLoaded(".plt", SHF_EXECINSTR, std::vector<std::byte>((count + 1) * kPltEntrySize))
        .sh_entsize = kPltEntrySize;
    if (!object_.second_plt) return;
    AddLoaded(".plt.sec", SHF_EXECINSTR, std::vector<std::byte>(count * kPltEntrySize)).sh_entsize =
        kPltEntrySize;
  }

  void AddBoundPlt(uint32_t dynamic_symbols) {
    const size_t count = object_.bound_imports.size();
    if (count == 0) return;
    const size_t first =
        layout_.sections[dynamic_symbols - 1].symbols.size() - object_.imports.size() - count;
    // x86-64: an indirect jump, relative to its own end; under branch tracking, after ENDBR64 and
    // BND.
    const std::string_view jump = object_.second_plt ? "\xf3\x0f\x1e\xfa\xf2\xff\x25" : "\xff\x25";
    constexpr uint32_t kDistance = 0x1000;
    ByteWriter code(ByteOrder::little);
    for (size_t i = 0; i < count; ++i) {
      code.WriteBytes(AsBytes(jump));
      code.Write<uint32_t>(kDistance - jump.size() - sizeof kDistance);
      code.WriteZeros((i + 1) * kPltEntrySize - code.size());
    }
    Elf64_Shdr& entries = AddLoaded(".plt.got", SHF_EXECINSTR, code.Take());
    entries.sh_entsize = kPltEntrySize;
    const uint64_t pointers = entries.sh_addr + kDistance;
    ElfSection& section = Add(".rela.dyn", SHT_RELA);
    section.header.sh_link = dynamic_symbols;
    for (size_t i = count; i-- > 0;) {
      section.relocations.push_back(
          {pointers + i * kPltEntrySize, ELF64_R_INFO(first + i, R_X86_64_GLOB_DAT)});
    }
  }

  void AddUnwindSections() {
    const Elf64_Phdr& segment = layout_.segments.back();
    UnwindSections unwind =
        BuildUnwindSections(object_, ElfAddress{segment.p_vaddr + segment.p_memsz});
    if (unwind.index.empty()) return;
    const Elf64_Shdr index = AddLoaded(".eh_frame_hdr", 0, std::move(unwind.index));
    AddLoaded(".eh_frame", 0, std::move(unwind.frames));
    layout_.segments.push_back({PT_GNU_EH_FRAME, PF_R, index.sh_offset, index.sh_addr,
                                index.sh_addr, index.sh_size, index.sh_size, 4});
  }

  void AddIdentity() {
    ByteWriter out(object_.order);
    if (!object_.build_id.empty()) {
      if (object_.mixed_notes) {
        AddNote("Linux", NT_GNU_BUILD_ID, AsBytes("no id"), out);
        AddNote("Xen", NT_GNU_BUILD_ID, AsBytes("nor is this"), out);
        AddNote(ELF_NOTE_GNU, NT_GNU_GOLD_VERSION, AsBytes("gold 1.16"), out);
      }
      AddNote(ELF_NOTE_GNU, NT_GNU_BUILD_ID, object_.build_id, out);
      const char* name = object_.mixed_notes ? ".notes" : ".note.gnu.build-id";
      Add(name, SHT_NOTE, out.Take()).header.sh_addralign = 4;
    }
    if (!object_.debug_link.empty()) {
      out.WriteCString(object_.debug_link, 4);
      out.Write<uint32_t>(0);  // A checksum, which profilers leave to the build id.
      Add(".gnu_debuglink", SHT_PROGBITS, out.Take());
    }
  }

  void AddDebugSections() {
    DebugSections debug = BuildDebugSections(object_);
    if (debug.info.empty()) return;
    Add(".debug_abbrev", SHT_PROGBITS, std::move(debug.abbreviations));
    Add(".debug_info", SHT_PROGBITS, std::move(debug.info));
    Add(".debug_line", SHT_PROGBITS, std::move(debug.lines));
    Add(".debug_aranges", SHT_PROGBITS, std::move(debug.ranges));
  }

  void AddSectionNames() {
    Add(".shstrtab", SHT_STRTAB);
    ByteWriter names;
    for (ElfSection& section : layout_.sections) {
      section.header.sh_name = AddString(section.name, names);
    }
    layout_.sections.back().bytes = names.Take();
  }

  const FakeObject& object_;
  ElfLayout layout_;
};

}  // namespace

Result<ElfLayout> LayOutElf(const FakeObject& object) { return LayoutBuilder(object).Build(); }

}  // namespace perfrig
