#include "harness/core/symbols/elf_symbols.h"

#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>
#include <map>

#include "harness/core/base/byte_cursor.h"

namespace perfrig {
namespace {

// A symbol section and its strings.
class SymbolSection {
 public:
  SymbolSection(const ElfFile& file, size_t number) {
    const std::vector<ElfSectionHeader>& sections = file.sections();
    if (number >= sections.size() || sections[number].link >= sections.size()) return;
    data_ = elf_getdata(sections[number].handle, nullptr);
    names_ = file.Content(sections[sections[number].link]);
  }

  bool Get(size_t index, GElf_Sym& symbol) const {
    return gelf_getsym(data_, static_cast<int>(index), &symbol) != nullptr;
  }

  std::string_view Name(const GElf_Sym& symbol) const {
    const std::string_view rest = names_.substr(std::min<size_t>(symbol.st_name, names_.size()));
    return rest.substr(0, rest.find('\0'));
  }

 private:
  Elf_Data* data_ = nullptr;
  std::string_view names_;
};

bool IsWanted(const GElf_Sym& symbol, const ElfSectionHeader& section) {
  if ((section.flags & SHF_ALLOC) == 0) return false;
  const int type = GELF_ST_TYPE(symbol.st_info);
  if (type != STT_NOTYPE) return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
  const int visibility = GELF_ST_VISIBILITY(symbol.st_other);
  if (visibility == STV_HIDDEN || visibility == STV_INTERNAL) return false;
  return section.name.find("text") != std::string_view::npos ||
         section.name.find("data") != std::string_view::npos;
}

// Such as "$x" and "$d.1", which only tell code from data.
bool IsMappingSymbol(std::string_view name, uint16_t machine) {
  if (!name.starts_with('$')) return false;
  if (machine == EM_RISCV) return true;
  return (machine == EM_ARM || machine == EM_AARCH64) && name.substr(0, name.find('.')).size() == 2;
}

Symbol::Binding BindingOf(const GElf_Sym& symbol) {
  const int binding = GELF_ST_BIND(symbol.st_info);
  if (binding == STB_WEAK) return Symbol::Binding::kWeak;
  return binding == STB_GLOBAL ? Symbol::Binding::kGlobal : Symbol::Binding::kLocal;
}

// A slot of the global offset table, and the function whose address the loader puts there.
struct GotSlot {
  ElfAddress address{};
  std::string_view name;  // Empty if unknown.
};

std::string_view IndirectFunctionName(const ElfFile& file, ElfAddress resolver,
                                      SymbolTable& table) {
  const std::optional<FileOffset> offset = file.OffsetOf(resolver);
  const Symbol* symbol = offset ? table.Find(*offset) : nullptr;
  return symbol && symbol->start == *offset ? symbol->name : "";
}

std::vector<GotSlot> ReadGotSlots(const ElfFile& file, const ElfSectionHeader* relocations,
                                  SymbolTable& table) {
  std::vector<GotSlot> slots;
  if (!relocations) return slots;
  const SymbolSection symbols(file, relocations->link);
  Elf_Data* data = elf_getdata(relocations->handle, nullptr);
  for (int i = 0;; ++i) {
    GElf_Rela entry{};
    if (GElf_Rel plain; relocations->type == SHT_REL && gelf_getrel(data, i, &plain)) {
      entry = {plain.r_offset, plain.r_info, 0};
    } else if (!gelf_getrela(data, i, &entry)) {
      return slots;
    }
    GotSlot slot = {ElfAddress{entry.r_offset}};
    if (file.machine() == EM_X86_64 && GELF_R_TYPE(entry.r_info) == R_X86_64_IRELATIVE) {
      slot.name = IndirectFunctionName(file, static_cast<ElfAddress>(entry.r_addend), table);
    } else if (GELF_R_SYM(entry.r_info) == STN_UNDEF && relocations->name == ".rela.dyn") {
      continue;
    } else if (GElf_Sym symbol; symbols.Get(GELF_R_SYM(entry.r_info), symbol)) {
      slot.name = symbols.Name(symbol);
    }
    slots.push_back(slot);
  }
}

struct PltShape {
  uint64_t header = 0;
  uint64_t entry = 0;
};

PltShape ShapeOf(uint16_t machine, const ElfSectionHeader& plt) {
  switch (machine) {
    case EM_ARM:
      return {20, 12};
    case EM_AARCH64:
    case EM_RISCV:
      return {32, 16};
    case EM_386:
    case EM_X86_64:
      return plt.entry_size == 8 ? PltShape{8, 8} : PltShape{16, 16};
    default:
      return {plt.entry_size, plt.entry_size};
  }
}

Symbol PltEntry(FileOffset start, uint64_t size, std::string_view name, SymbolTable& table) {
  if (name.empty()) name = table.Keep(fmt::format("offset_{:#x}", start));
  return {.start = start, .end = start + size, .name = name, .kind = Symbol::Kind::kPltEntry};
}

// The stubs of .plt.got are in no order: each names its slot in a `jmp *disp32(%rip)`.
void AddEagerStubs(const ElfFile& file, SymbolTable& table, std::vector<Symbol>& symbols) {
  const ElfSectionHeader* stubs = file.FindSection(".plt.got");
  if (file.machine() != EM_X86_64 || !stubs || stubs->entry_size < 8) return;
  std::map<ElfAddress, std::string_view> names;
  for (const GotSlot& slot : ReadGotSlots(file, file.FindSection(".rela.dyn"), table)) {
    names[slot.address] = slot.name;
  }
  const std::string_view code = file.Content(*stubs);
  for (uint64_t at = 0; stubs->entry_size <= code.size() - at; at += stubs->entry_size) {
    const std::string_view stub = code.substr(at, stubs->entry_size);
    ByteCursor cursor(AsBytes(stub), ByteOrder::little);
    cursor.Skip(std::min(stub.find("\xff\x25"), stub.size()) + 2);
    const int64_t displacement = cursor.Read<int32_t>();
    const ElfAddress slot = stubs->address + at + cursor.position() + displacement;
    symbols.push_back(PltEntry(stubs->offset + at, stub.size(), names[slot], table));
  }
}

}  // namespace

std::vector<Symbol> ReadElfSymbols(const ElfFile& file, std::string_view section,
                                   const SymbolPlacer& place) {
  std::vector<Symbol> found;
  const ElfSectionHeader* table = file.FindSection(section);
  if (!table) return found;
  const std::vector<ElfSectionHeader>& sections = file.sections();
  const SymbolSection symbols(file, table - sections.data());
  found.reserve(file.Content(*table).size() / sizeof(Elf64_Sym));
  GElf_Sym symbol;
  for (size_t i = 0; symbols.Get(i, symbol); ++i) {
    if (symbol.st_shndx >= std::min<size_t>(sections.size(), SHN_LORESERVE)) continue;
    if (!IsWanted(symbol, sections[symbol.st_shndx])) continue;
    const std::string_view name = symbols.Name(symbol);
    if (name.empty() || IsMappingSymbol(name, file.machine())) continue;
    const int type = GELF_ST_TYPE(symbol.st_info);
    // The low bit marks Thumb code.
    if (file.machine() == EM_ARM && type == STT_FUNC) symbol.st_value &= ~uint64_t{1};
    const auto start = place(sections[symbol.st_shndx], ElfAddress{symbol.st_value});
    if (!start) continue;
    found.push_back({*start, *start + symbol.st_size, name, BindingOf(symbol),
                     type == STT_OBJECT ? Symbol::Kind::kObject : Symbol::Kind::kFunction});
  }
  return found;
}

std::vector<Symbol> ReadPltSymbols(const ElfFile& file, SymbolTable& table) {
  std::vector<Symbol> symbols;
  const ElfSectionHeader* plt = file.FindSection(".plt");
  if (!plt) return symbols;
  const ElfSectionHeader* relocations = file.FindSection(".rela.plt");
  if (!relocations) relocations = file.FindSection(".rel.plt");
  std::vector<GotSlot> slots = ReadGotSlots(file, relocations, table);
  std::stable_sort(slots.begin(), slots.end(),
                   [](const GotSlot& a, const GotSlot& b) { return a.address < b.address; });

  // With indirect branch tracking, calls go to .plt.sec and all of .plt serves lazy binding.
  const ElfSectionHeader* second = file.FindSection(".plt.sec");
  PltShape shape = ShapeOf(file.machine(), second ? *second : *plt);
  if (shape.entry == 0) return symbols;
  if (second) {
    shape.header = plt->size;
  } else if (slots.size() * shape.entry == plt->size) {
    shape.header = 0;
  }
  if (shape.header != 0) symbols.push_back({plt->offset, plt->offset + shape.header, ".plt"});
  FileOffset at = second ? second->offset : plt->offset + shape.header;
  for (const GotSlot& slot : slots) {
    symbols.push_back(PltEntry(at, shape.entry, slot.name, table));
    at = at + shape.entry;
  }
  AddEagerStubs(file, table, symbols);
  return symbols;
}

}  // namespace perfrig
