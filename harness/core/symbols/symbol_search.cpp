#include "harness/core/symbols/symbol_search.h"

#include <elf.h>
#include <elfutils/libdwelf.h>
#include <link.h>
#include <lzma.h>
#include <sys/auxv.h>
#include <zlib.h>

#include "harness/core/base/files.h"
#include "harness/core/base/mapped_file.h"

namespace perfrig {
namespace {

constexpr size_t kLargestMiniDebugInfo = size_t{256} << 20;

std::shared_ptr<ElfFile> IfAdmitted(std::shared_ptr<ElfFile> file, const BuildId& id) {
  return file && id.Admits(file->ReadBuildId()) ? file : nullptr;
}

std::shared_ptr<ElfFile> OpenFirst(const std::vector<std::string>& paths, const BuildId& id) {
  for (const std::string& path : paths) {
    if (auto file = IfAdmitted(ElfFile::Open(path), id)) return file;
  }
  return nullptr;
}

// Gives `file` each role that it can fill and that is still open.
void Offer(const std::shared_ptr<ElfFile>& file, ObjectFiles& files) {
  if (!file) return;
  if (!files.symbols && file->FindSection(".symtab")) files.symbols = file;
  if (!files.dwarf && file->FindSection(".debug_info")) files.dwarf = file;
}

bool HasChecksum(const std::string& path, uint32_t checksum) {
  const Result<MappedFile> file = MappedFile::Open(path);
  return file && crc32_z(0, reinterpret_cast<const Bytef*>(file->bytes().data()),
                         file->bytes().size()) == checksum;
}

// The ELF file that .gnu_debugdata holds, compressed with xz.
std::shared_ptr<ElfFile> OpenMiniDebugInfo(const ElfFile& binary) {
  const ElfSectionHeader* section = binary.FindSection(".gnu_debugdata");
  if (!section) return nullptr;
  const std::string_view packed = binary.Content(*section);
  for (size_t size = 8 * packed.size() + 1; size <= kLargestMiniDebugInfo; size *= 2) {
    std::string image(size, '\0');
    uint64_t memory_limit = kLargestMiniDebugInfo;
    size_t read = 0;
    size_t written = 0;
    const lzma_ret result = lzma_stream_buffer_decode(
        &memory_limit, 0, nullptr, reinterpret_cast<const uint8_t*>(packed.data()), &read,
        packed.size(), reinterpret_cast<uint8_t*>(image.data()), &written, size);
    image.resize(written);
    if (result == LZMA_OK) return ElfFile::FromImage(std::move(image));
    if (result != LZMA_BUF_ERROR) break;
  }
  return nullptr;
}

std::shared_ptr<ElfFile> OpenOwnVdso() {
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
  if (!header) return nullptr;
  const size_t size = header->e_shoff + size_t{header->e_shnum} * header->e_shentsize;
  return ElfFile::FromImage({reinterpret_cast<const char*>(header), size});
}

}  // namespace

SymbolSearch::SymbolSearch(SymbolOptions options, RecordedHost host)
    : options_(std::move(options)), host_(std::move(host)) {
  if (!options_.symfs.empty()) options_.build_id_cache = options_.symfs + "/.debug";
}

ObjectFiles SymbolSearch::FindBinary(const std::string& path, const BuildId& id) const {
  std::vector<std::string> places = {CachePath(id, "elf")};
  // A name such as "[vsyscall]" is no file in the current folder.
  if (!path.starts_with('[')) {
    places.push_back(options_.symfs.empty() ? path : options_.symfs + '/' + path);
  }
  ObjectFiles files = {.binary = OpenFirst(places, id)};
  FindDebugFiles(path, files.binary ? files.binary->ReadBuildId() : id, files);
  if (files.binary && !files.symbols) Offer(OpenMiniDebugInfo(*files.binary), files);
  return files;
}

void SymbolSearch::FindDebugFiles(const std::string& path, const BuildId& id,
                                  ObjectFiles& files) const {
  Offer(files.binary, files);
  if (files.symbols && files.dwarf) return;
  const std::string& root = options_.symfs;
  const std::string debug = root + "/usr/lib/debug";
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  const std::string hidden = root + folder + ".debug/";

  GElf_Word checksum = 0;
  const char* link =
      files.binary ? dwelf_elf_gnu_debuglink(files.binary->handle(), &checksum) : nullptr;
  if (link) {
    for (const std::string& place : {root + folder + link, hidden + link, debug + folder + link}) {
      if (!id.empty() || HasChecksum(place, checksum)) Offer(OpenFirst({place}, id), files);
    }
  }
  // Without a build id, nothing shows that a file found by its name alone is of the same build.
  if (id.empty()) return;
  // Some distributions keep the debug files of /usr/lib under /usr/lib/debug/lib.
  const std::string unmerged = path.starts_with("/usr/") ? path.substr(4) : path;
  for (const std::string& place :
       {CachePath(id, "debug"), debug + "/.build-id/" + id.ToPath() + ".debug",
        debug + path + ".debug", debug + path, debug + unmerged,
        hidden + path.substr(folder.size())}) {
    if (!files.symbols || !files.dwarf) Offer(OpenFirst({place}, id), files);
  }
}

ObjectFiles SymbolSearch::FindVdso(const BuildId& id) const {
  ObjectFiles files = {.binary = OpenFirst({CachePath(id, "vdso")}, id)};
  if (!files.binary && (!id.empty() || IsRunningKernel({}))) {
    files.binary = IfAdmitted(OpenOwnVdso(), id);
  }
  FindDebugFiles("/vdso", files.binary ? files.binary->ReadBuildId() : id, files);
  return files;
}

ObjectFiles SymbolSearch::FindVmlinux(const BuildId& id) const {
  const std::string& root = options_.symfs;
  const std::string& release = host_.os_release;
  std::vector<std::string> places;
  if (!options_.vmlinux.empty()) {
    places = {root + '/' + options_.vmlinux, options_.vmlinux};
    if (root.empty()) places.erase(places.begin());
  } else if (!id.empty() || !root.empty()) {
    places = {CachePath(id, "elf"),
              root.empty() ? "vmlinux" : root + "/vmlinux",
              root + "/boot/vmlinux",
              root + "/boot/vmlinux-" + release,
              root + "/usr/lib/debug/boot/vmlinux-" + release,
              root + "/usr/lib/debug/boot/vmlinux-" + release + ".debug",
              root + "/lib/modules/" + release + "/build/vmlinux",
              root + "/usr/lib/debug/lib/modules/" + release + "/vmlinux"};
  }
  ObjectFiles files;
  for (const std::string& place : places) {
    if (!files.symbols) Offer(OpenFirst({place}, id), files);
  }
  return files;
}

std::string SymbolSearch::ReadJitMap(const std::string& path) const {
  for (const std::string& place : {options_.symfs + path, path}) {
    if (const auto file = MappedFile::Open(place)) return std::string(AsText(file->bytes()));
  }
  return {};
}

std::string SymbolSearch::CachePath(const BuildId& id, std::string_view name) const {
  if (id.empty() || options_.build_id_cache.empty()) return {};
  return fmt::format("{}/.build-id/{}/{}", options_.build_id_cache, id.ToPath(), name);
}

bool SymbolSearch::IsRunningKernel(const BuildId& id) const {
  const auto read = [&](const char* path) {
    return ReadFile(options_.host_root + path).value_or("");
  };
  if (!id.empty()) return id.Admits(BuildId::FromNotes(read("/sys/kernel/notes")));
  return read("/proc/sys/kernel/osrelease") == host_.os_release + '\n' &&
         read("/proc/sys/kernel/hostname") == host_.hostname + '\n';
}

}  // namespace perfrig
