#include "harness/subjects/kernel/mapped_elf.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>

#include "harness/core/base/files.h"
#include "harness/subjects/kernel/task.h"

namespace perfrig {
namespace {

// All that the kernel reads to find a build id.
struct Image {
  Elf64_Ehdr header;
  Elf64_Phdr segment;
  Elf64_Nhdr note;
  std::array<char, 4> owner;
  std::array<char, kMappedBuildId.size()> build_id;
};

Image MakeImage() {
  Image image{.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                     EV_CURRENT},
                         .e_type = ET_DYN,
                         .e_phoff = offsetof(Image, segment),
                         .e_phentsize = sizeof(Elf64_Phdr),
                         .e_phnum = 1},
              .segment = {.p_type = PT_NOTE,
                          .p_offset = offsetof(Image, note),
                          .p_filesz = sizeof(Image) - offsetof(Image, note)},
              .note = {4, kMappedBuildId.size(), NT_GNU_BUILD_ID},
              .owner = {"GNU"}};
  kMappedBuildId.copy(image.build_id.data(), image.build_id.size());
  return image;
}

}  // namespace

Result<FileDescriptor> CreateMappedElf(CaseContext& context) {
  // A memfd is never on an overlay or a noexec mount, but a minimal kernel has none.
  FileDescriptor file(memfd_create("mapped", MFD_CLOEXEC));
  if (!file.valid()) {
    file = PERFRIG_TRY(FileDescriptor::Open(context.Folder() + "/mapped", O_RDWR | O_CREAT));
  }
  const Image image = MakeImage();
  std::string content(16 * static_cast<size_t>(getpagesize()), '\0');
  std::memcpy(content.data(), &image, sizeof image);
  PERFRIG_TRY(WriteAll(file.get(), content));
  return file;
}

Result<void> IdentifyMappedFile(Tid tid, TaskMapping& mapping) {
  const std::string maps = '\n' + PERFRIG_TRY(ReadFile(fmt::format("/proc/{}/maps", tid)));
  const size_t start = maps.find(fmt::format("\n{:08x}-", mapping.start));
  if (start == std::string::npos) return Fail("procfs shows no mapping at {:#x}", mapping.start);
  const std::string line = maps.substr(start + 1, maps.find('\n', start + 1) - start - 1);
  int path_start = 0;
  if (sscanf(line.c_str(), "%*s %*s %*s %x:%x %" SCNu64 " %n", &mapping.device_major,
             &mapping.device_minor, &mapping.inode, &path_start) != 3) {
    return Fail("cannot read '{}'", line);
  }
  mapping.path = line.substr(path_start);
  mapping.build_id.assign(AsBytes(kMappedBuildId).begin(), AsBytes(kMappedBuildId).end());
  return {};
}

}  // namespace perfrig
