// Source lines and inlined calls, from DWARF through libdw.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "harness/core/symbols/elf_file.h"

namespace perfrig {

// The texts last as long as the SourceMap.
struct SourceScope {
  std::string_view function;  // Mangled. Empty for the outermost, which the ELF symbol names.
  std::string_view file;      // Empty if unknown.
  uint32_t line = 0;
};

// Each compilation unit is indexed once, when an address in it is first asked for.
class SourceMap {
 public:
  explicit SourceMap(std::shared_ptr<ElfFile> file);
  ~SourceMap();

  // The innermost scope alone, without its function, which is much cheaper to find.
  SourceScope FindLine(ElfAddress address);
  // The innermost inlined function first, and last the real one. Each line is where that scope is
  // executing or calls the one before it. Empty if the address has no DWARF.
  std::vector<SourceScope> FindScopes(ElfAddress address);

 private:
  struct Index;

  std::shared_ptr<ElfFile> file_;
  std::unique_ptr<Index> index_;
};

}  // namespace perfrig
