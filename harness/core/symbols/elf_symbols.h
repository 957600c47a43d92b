// Symbols from ELF files. Their names point into the files, which must outlive the table.
#pragma once

#include <functional>

#include "harness/core/symbols/elf_file.h"
#include "harness/core/symbols/symbol_table.h"

namespace perfrig {

// Where a symbol lies in its object's map, from its section and its value. Nothing leaves it out.
using SymbolPlacer = std::function<std::optional<FileOffset>(const ElfSectionHeader&, ElfAddress)>;

// The functions, objects and labels of the named section: ".symtab" or ".dynsym".
std::vector<Symbol> ReadElfSymbols(const ElfFile& file, std::string_view section,
                                   const SymbolPlacer& place);

// A symbol for each stub in the procedure linkage table. `table` names indirect functions.
std::vector<Symbol> ReadPltSymbols(const ElfFile& file, SymbolTable& table);

}  // namespace perfrig
