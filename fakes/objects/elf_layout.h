// Which sections and segments a fake object's ELF file has, and what is in them.
#pragma once

#include <elf.h>

#include <string>
#include <vector>

#include "fakes/objects/fake_object.h"
#include "harness/core/base/result.h"

namespace perfrig {

// libelf stores the tables in the file's class and byte order. A section has one kind of content.
struct ElfSection {
  std::string name;
  Elf64_Shdr header = {};  // sh_offset is set only if it is loaded.
  std::vector<std::byte> bytes;
  std::vector<Elf64_Sym> symbols;
  std::vector<Elf64_Rela> relocations;
};

struct ElfLayout {
  std::vector<Elf64_Phdr> segments;
  std::vector<ElfSection> sections;  // From index 1. The last holds the sections' names.
};

// A symbol that no segment holds is an error, as are segments that overlap in the file.
Result<ElfLayout> LayOutElf(const FakeObject& object);

}  // namespace perfrig
