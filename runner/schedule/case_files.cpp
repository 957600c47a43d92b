#include "runner/schedule/case_files.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "harness/core/base/files.h"

namespace perfrig {
namespace {

bool IsRoomyAndUsable(const char* folder) {
  // A container's is often just 64 MiB.
  constexpr uint64_t kEnoughRoom = uint64_t{1} << 30;
  struct statvfs mount {};
  return access(folder, W_OK | X_OK) == 0 && statvfs(folder, &mount) == 0 &&
         (mount.f_flag & ST_NOEXEC) == 0 && mount.f_bavail * mount.f_frsize >= kEnoughRoom;
}

}  // namespace

Result<void> ChooseTempFolder() {
  constexpr const char* kInMemory = "/dev/shm";
  if (IsRoomyAndUsable(kInMemory)) setenv("TMPDIR", kInMemory, /*replace=*/0);
  constexpr size_t kTrialSize = 1 << 20;
  const TempFolder folder = PERFRIG_TRY(TempFolder::Create());
  return InContext("the temporary folder",
                   WriteFile(folder / "trial", std::string(kTrialSize, '\0')));
}

std::optional<Hint> KeepFiles(const std::string& files, const std::string& kept) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::exists(files, error)) return std::nullopt;
  fs::remove_all(kept, error);
  fs::create_directories(kept, error);
  if (!error) {
    fs::copy(files, kept, fs::copy_options::recursive | fs::copy_options::copy_symlinks, error);
  }
  if (!error) return std::nullopt;
  return Hint{"note", fmt::format("cannot keep the case's files in {}: {}", kept, error.message())};
}

}  // namespace perfrig
