#include "harness/core/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

#include "harness/core/base/file_descriptor.h"

namespace perfrig {

std::shared_ptr<ElfFile> ElfFile::Open(const std::string& path) {
  // A recording can name a device, and merely opening one may have effects.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  const Result<FileDescriptor> fd = FileDescriptor::Open(path, O_RDONLY | O_NONBLOCK);
  if (!fd) return nullptr;
  elf_version(EV_CURRENT);
  std::shared_ptr<ElfFile> file(new ElfFile);
  const bool compressed_module = path.find(".ko.") != std::string::npos;
  file->elf_ = compressed_module ? dwelf_elf_begin(fd->get())
                                 : elf_begin(fd->get(), ELF_C_READ_MMAP, nullptr);
  if (!file->ReadHeaders()) return nullptr;
  elf_cntl(file->elf_, ELF_C_FDDONE);
  return file;
}

std::shared_ptr<ElfFile> ElfFile::FromImage(std::string image) {
  elf_version(EV_CURRENT);
  std::shared_ptr<ElfFile> file(new ElfFile);
  file->image_ = std::move(image);
  file->elf_ = elf_memory(file->image_.data(), file->image_.size());
  return file->ReadHeaders() ? file : nullptr;
}

ElfFile::~ElfFile() { elf_end(elf_); }

bool ElfFile::ReadHeaders() {
  GElf_Ehdr header;
  if (!gelf_getehdr(elf_, &header)) return false;
  machine_ = header.e_machine;
  is_relocatable_ = header.e_type == ET_REL;

  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf_, i, &segment); ++i) {
    if (segment.p_type != PT_LOAD) continue;
    segments_.push_back({ElfAddress{segment.p_vaddr}, FileOffset{segment.p_offset},
                         segment.p_filesz, std::max(segment.p_filesz, segment.p_memsz)});
  }
  size_t names = 0;
  elf_getshdrstrndx(elf_, &names);
  GElf_Shdr section;
  while (gelf_getshdr(elf_getscn(elf_, sections_.size()), &section)) {
    const char* name = elf_strptr(elf_, names, section.sh_name);
    sections_.push_back({elf_getscn(elf_, sections_.size()), name ? name : "", section.sh_type,
                         section.sh_link, section.sh_flags, ElfAddress{section.sh_addr},
                         FileOffset{section.sh_offset}, section.sh_size, section.sh_entsize,
                         section.sh_addralign});
  }
  return true;
}

const ElfSectionHeader* ElfFile::FindSection(std::string_view name) const {
  for (const ElfSectionHeader& section : sections_) {
    if (section.name == name && section.type != SHT_NOBITS) return &section;
  }
  return nullptr;
}

std::string_view ElfFile::Content(const ElfSectionHeader& section) const {
  const Elf_Data* data = elf_rawdata(section.handle, nullptr);
  if (!data || !data->d_buf) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

BuildId ElfFile::ReadBuildId() const {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &bytes);
  if (size <= 0) return {};
  return BuildId({static_cast<const char*>(bytes), static_cast<size_t>(size)});
}

std::optional<FileOffset> ElfFile::OffsetOf(ElfAddress address) const {
  for (const ElfSegment& segment : segments_) {
    const uint64_t into = address - segment.address;
    if (into < segment.memory_size) return segment.offset + into;
  }
  return std::nullopt;
}

std::optional<ElfAddress> ElfFile::AddressOf(FileOffset offset) const {
  for (const ElfSegment& segment : segments_) {
    const uint64_t into = offset - segment.offset;
    if (into < segment.file_size) return segment.address + into;
  }
  return std::nullopt;
}

}  // namespace perfrig
