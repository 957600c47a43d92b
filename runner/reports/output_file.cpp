#include "runner/reports/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "harness/core/base/file_descriptor.h"

namespace perfrig {
namespace {

namespace fs = std::filesystem;

// Beside the target, so that renaming it is atomic.
std::string DraftPath(const std::string& target) {
  return fs::path(target).replace_filename(fmt::format(".perfrig-{}.tmp", getpid()));
}

Result<FileDescriptor> CreateDraft(const std::string& draft) {
  unlink(draft.c_str());
  FileDescriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.valid()) return FailErrno("cannot write");
  return file;
}

bool IsStandardOutput(const struct stat& file) {
  struct stat output {};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
         output.st_ino == file.st_ino;
}

}  // namespace

Result<OutputFile> OutputFile::Prepare(const std::string& path) {
  OutputFile file;
  file.path_ = path;
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (!exists && (errno != ENOENT || path.empty())) return FailErrno(path + ": cannot write");
  if (path == "-" || (exists && path != "/dev/null" && IsStandardOutput(status))) return file;
  if (S_ISDIR(status.st_mode) || path.ends_with('/'))
    return FailErrno(path + ": cannot write", EISDIR);
  if (exists && access(path.c_str(), W_OK) != 0) return FailErrno(path + ": cannot write");

  file.in_place_ = exists && !S_ISREG(status.st_mode);
  std::error_code error;
  file.target_ = file.in_place_ ? fs::path(path) : fs::weakly_canonical(fs::absolute(path), error);
  if (error) return FailErrno(path, error.value());
  if (!file.in_place_) {
    PERFRIG_TRY(InContext(path, CreateDraft(DraftPath(file.target_))));
    unlink(DraftPath(file.target_).c_str());
  }
  return file;
}

Result<void> OutputFile::Write(std::string_view content) const {
  if (is_standard_output()) return InContext("standard output", WriteAll(STDOUT_FILENO, content));
  if (in_place_) {
    const FileDescriptor device = PERFRIG_TRY(FileDescriptor::Open(target_, O_WRONLY));
    return InContext(path_, WriteAll(device.get(), content));
  }
  Result<void> replaced = Replace(content);
  if (!replaced) unlink(DraftPath(target_).c_str());
  return InContext(path_, std::move(replaced));
}

Result<void> OutputFile::Replace(std::string_view content) const {
  const std::string draft = DraftPath(target_);
  const FileDescriptor file = PERFRIG_TRY(CreateDraft(draft));
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) fchmod(file.get(), old.st_mode & 0777);
  PERFRIG_TRY(WriteAll(file.get(), content));
  if (fdatasync(file.get()) != 0 || rename(draft.c_str(), target_.c_str()) != 0) {
    return FailErrno("cannot write");
  }
  return {};
}

Result<void> WriteOutput(const std::string& path, std::string_view content) {
  return PERFRIG_TRY(OutputFile::Prepare(path)).Write(content);
}

}  // namespace perfrig
