#include "fakes/objects/elf_writer.h"

#include <fcntl.h>
#include <gelf.h>

#include <memory>

#include "fakes/objects/elf_layout.h"
#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"

namespace perfrig {
namespace {

// libelf takes a null left by an earlier failure quietly, and keeps that failure's cause.
Result<void> Checked(bool succeeded) {
  if (succeeded) return {};
  return Fail("libelf: {}", elf_errmsg(-1));
}

uint16_t MachineOf(const FakeObject& object) {
  if (object.processor == FakeObject::Processor::kArm)
    return object.is_64_bit ? EM_AARCH64 : EM_ARM;
  if (object.order == ByteOrder::big) return object.is_64_bit ? EM_S390 : EM_PPC;
  return object.is_64_bit ? EM_X86_64 : EM_386;
}

uint16_t TypeOf(const FakeObject& object) {
  if (object.kind == FakeObject::Kind::kExecutable) return ET_EXEC;
  return object.kind == FakeObject::Kind::kRelocatable ? ET_REL : ET_DYN;
}

// `section` keeps the buffer that libelf writes from. One that is not loaded goes at `end`, the end
// of the file so far.
Result<void> AddSection(Elf* elf, ElfSection& section, uint64_t& end) {
  Elf_Scn* added = elf_newscn(elf);
  Elf_Data* data = elf_newdata(added);
  PERFRIG_TRY(Checked(data != nullptr));
  GElf_Shdr& header = section.header;
  if (const size_t entries = section.symbols.size() + section.relocations.size()) {
    data->d_type = section.symbols.empty() ? ELF_T_RELA : ELF_T_SYM;
    header.sh_entsize = gelf_fsize(elf, data->d_type, 1, EV_CURRENT);
    header.sh_addralign = 8;
    section.bytes.resize(entries * header.sh_entsize);
  }
  data->d_buf = section.bytes.data();
  data->d_size = header.sh_size = section.bytes.size();
  for (size_t i = 0; i < section.symbols.size(); ++i) {
    PERFRIG_TRY(Checked(gelf_update_sym(data, i, &section.symbols[i])));
  }
  for (size_t i = 0; i < section.relocations.size(); ++i) {
    PERFRIG_TRY(Checked(gelf_update_rela(data, i, &section.relocations[i])));
  }
  if (header.sh_offset == 0) {
    header.sh_offset = AlignUp(end, 8);
    end = header.sh_offset + header.sh_size;
  }
  return Checked(gelf_update_shdr(added, &header));
}

Result<void> WriteLayout(const FakeObject& object, ElfLayout layout, int fd) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> owner(elf_begin(fd, ELF_C_WRITE, nullptr),
                                                       elf_end);
  Elf* elf = owner.get();
  GElf_Ehdr header;
  PERFRIG_TRY(Checked(gelf_newehdr(elf, object.is_64_bit ? ELFCLASS64 : ELFCLASS32)));
  elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT);

  if (!layout.segments.empty()) PERFRIG_TRY(Checked(gelf_newphdr(elf, layout.segments.size())));
  for (size_t i = 0; i < layout.segments.size(); ++i) {
    PERFRIG_TRY(Checked(gelf_update_phdr(elf, i, &layout.segments[i])));
  }
  uint64_t end = 0;
  for (const ElfSection& section : layout.sections) {
    end = std::max(end, section.header.sh_offset + section.header.sh_size);
  }
  for (ElfSection& section : layout.sections) PERFRIG_TRY(AddSection(elf, section, end));

  PERFRIG_TRY(Checked(gelf_getehdr(elf, &header)));
  header.e_ident[EI_DATA] = object.order == ByteOrder::big ? ELFDATA2MSB : ELFDATA2LSB;
  header.e_type = TypeOf(object);
  header.e_machine = MachineOf(object);
  header.e_version = EV_CURRENT;
  header.e_phoff = layout.segments.empty() ? 0 : gelf_fsize(elf, ELF_T_EHDR, 1, EV_CURRENT);
  header.e_shoff = AlignUp(end, 8);
  header.e_shstrndx = layout.sections.size();
  return Checked(gelf_update_ehdr(elf, &header) && elf_update(elf, ELF_C_WRITE) >= 0);
}

}  // namespace

Result<void> WriteElf(const FakeObject& object, const std::string& path) {
  ElfLayout layout = PERFRIG_TRY(InContext(object.name, LayOutElf(object)));
  PERFRIG_TRY(WriteFile(path, ""));
  const FileDescriptor file = PERFRIG_TRY(FileDescriptor::Open(path, O_RDWR));
  return InContext(path, WriteLayout(object, std::move(layout), file.get()));
}

}  // namespace perfrig
