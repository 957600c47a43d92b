#include "fakes/programs/preload_library.h"

#include <absl/strings/str_split.h>
#include <gelf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "harness/core/base/mapped_file.h"
#include "harness/core/symbols/elf_file.h"

extern "C" const char perfrig_preload_begin[], perfrig_preload_end[];
extern "C" const char perfrig_fork_server_begin[], perfrig_fork_server_end[];

namespace perfrig {
namespace {

constexpr int kDeepestScript = 4;

bool HasInterpreter(const ElfFile& file) {
  GElf_Phdr segment{};
  for (int i = 0; gelf_getphdr(file.handle(), i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_INTERP) return true;
  }
  return false;
}

bool GainsPrivilege(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return false;
  return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0);
}

std::string ObstacleIn(const ElfFile& file, const std::string& path) {
  const std::shared_ptr<ElfFile> self = ElfFile::Open("/proc/self/exe");
  if (self && (file.machine() != self->machine() ||
               gelf_getclass(file.handle()) != gelf_getclass(self->handle()))) {
    return "it is built for another architecture";
  }
  if (!HasInterpreter(file)) return "it is statically linked, so it loads no preload library";
  if (file.FindSection(".go.buildinfo") != nullptr)
    return "it is a Go program, whose system calls do not go through libc";
  if (GainsPrivilege(path))
    return "it is set-id or has file capabilities, so the loader ignores LD_PRELOAD; run a plain "
           "copy";
  return "";
}

}  // namespace

Result<void> CheckInterceptable(const std::string& path) {
  std::string runs = path;
  for (int depth = 0; depth < kDeepestScript; ++depth) {
    if (const std::shared_ptr<ElfFile> file = ElfFile::Open(runs)) {
      const std::string obstacle = ObstacleIn(*file, runs);
      if (obstacle.empty()) break;
      return Fail("cannot intercept {}: {}", runs, obstacle);
    }
    const Result<MappedFile> script = MappedFile::Open(runs);
    if (!script || !AsText(script->bytes()).starts_with("#!")) break;
    const std::string line(AsText(script->bytes()).substr(2, 256));
    const std::vector<std::string> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
    if (words.empty()) break;
    runs = words[0];
  }
  return {};
}

Result<FileDescriptor> Preload(PreloadLibrary library, Program& program) {
  const std::string_view image =
      library == PreloadLibrary::kMockKernel
          ? std::string_view(perfrig_preload_begin, perfrig_preload_end)
          : std::string_view(perfrig_fork_server_begin, perfrig_fork_server_end);
  // In memory, since the folder for temporary files may forbid executing.
  FileDescriptor file(memfd_create("perfrig-preload", MFD_CLOEXEC));
  if (!file.valid()) return FailErrno("memfd_create");
  PERFRIG_TRY(WriteAll(file.get(), image));
  SetVariable(program, "LD_PRELOAD", fmt::format("/proc/{}/fd/{}", getpid(), file.get()), ':');
  SetVariable(program, "ASAN_OPTIONS", "verify_asan_link_order=0", ':');
  return file;
}

void SetVariable(Program& program, std::string_view name, std::string value, char separator) {
  if (!program.environment) {
    program.environment.emplace();
    for (char** own = environ; *own != nullptr; ++own) program.environment->emplace_back(*own);
  }
  const std::string prefix = fmt::format("{}=", name);
  std::erase_if(*program.environment, [&](const std::string& entry) {
    if (!entry.starts_with(prefix)) return false;
    if (separator != '\0') value += separator + entry.substr(prefix.size());
    return true;
  });
  program.environment->push_back(prefix + value);
}

}  // namespace perfrig
