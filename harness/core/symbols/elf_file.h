// An ELF file of any class and byte order, read through libelf.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/base/ids.h"
#include "harness/core/symbols/build_id.h"

struct Elf;
struct Elf_Scn;

namespace perfrig {

struct ElfSectionHeader {
  Elf_Scn* handle = nullptr;
  std::string_view name;
  uint32_t type = 0;
  uint32_t link = 0;
  uint64_t flags = 0;
  ElfAddress address{};
  FileOffset offset{};
  uint64_t size = 0;
  uint64_t entry_size = 0;
  uint64_t alignment = 0;
};

// A PT_LOAD.
struct ElfSegment {
  ElfAddress address{};
  FileOffset offset{};
  uint64_t file_size = 0;
  uint64_t memory_size = 0;
};

// Holds no descriptor, so any number can be open.
class ElfFile {
 public:
  // Null unless the path is a regular ELF file, or a compressed kernel module.
  static std::shared_ptr<ElfFile> Open(const std::string& path);
  static std::shared_ptr<ElfFile> FromImage(std::string image);

  ElfFile(const ElfFile&) = delete;
  ~ElfFile();

  Elf* handle() const { return elf_; }
  uint16_t machine() const { return machine_; }
  bool is_relocatable() const { return is_relocatable_; }
  // By section number.
  const std::vector<ElfSectionHeader>& sections() const { return sections_; }
  const std::vector<ElfSegment>& segments() const { return segments_; }

  // Null also for a section that has no content here, as code has none in a debug file.
  const ElfSectionHeader* FindSection(std::string_view name) const;
  std::string_view Content(const ElfSectionHeader& section) const;
  BuildId ReadBuildId() const;

  std::optional<FileOffset> OffsetOf(ElfAddress address) const;
  std::optional<ElfAddress> AddressOf(FileOffset offset) const;

 private:
  ElfFile() = default;
  bool ReadHeaders();

  std::string image_;
  Elf* elf_ = nullptr;
  uint16_t machine_ = 0;
  bool is_relocatable_ = false;
  std::vector<ElfSectionHeader> sections_;
  std::vector<ElfSegment> segments_;
};

}  // namespace perfrig
