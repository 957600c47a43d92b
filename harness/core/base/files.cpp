#include "harness/core/base/files.h"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "harness/core/base/file_descriptor.h"

namespace perfrig {

Result<std::string> ReadFile(const std::string& path, size_t limit) {
  const FileDescriptor file = PERFRIG_TRY(FileDescriptor::Open(path, O_RDONLY));
  return InContext(path, ReadAll(file.get(), limit));
}

Result<void> WriteFile(const std::string& path, std::string_view content) {
  std::error_code reported_by_open;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), reported_by_open);
  const FileDescriptor file = PERFRIG_TRY(FileDescriptor::Open(path, O_WRONLY | O_CREAT | O_TRUNC));
  return InContext(path, WriteAll(file.get(), content));
}

Result<TempFolder> TempFolder::Create() {
  std::error_code error;
  const auto parent = std::filesystem::temp_directory_path(error);
  if (error) return FailErrno("the temporary folder ($TMPDIR or /tmp)", error.value());
  std::string path = std::filesystem::absolute(parent / "perfrig-XXXXXX");
  if (mkdtemp(path.data()) == nullptr) return FailErrno(path);
  return TempFolder(std::move(path));
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace perfrig
