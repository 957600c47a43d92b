#include "runner/measure/recording_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>

namespace perfrig {
namespace {

// Behind a symbolic link, it is the file that is kept and replaced, and the link stays.
Result<void> KeepAsOld(const std::string& path) {
  struct stat status {};
  char real[PATH_MAX];
  if (realpath(path.c_str(), real) == nullptr || stat(real, &status) != 0) return {};
  if (!S_ISREG(status.st_mode) || status.st_size == 0) return {};
  const std::string old = fmt::format("{}.old", real);
  if (rename(real, old.c_str()) != 0)
    return FailErrno(fmt::format("cannot keep {} as {}", path, old));
  return {};
}

}  // namespace

Result<RecordingFile> RecordingFile::Create(const std::string& path) {
  if (path == "-") {
    if (isatty(STDOUT_FILENO) != 0)
      return Fail("a recording is binary, so it does not go to a terminal");
    return RecordingFile{FileDescriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)),
                         Container::kPipe};
  }
  PERFRIG_TRY(KeepAsOld(path));
  FileDescriptor fd = PERFRIG_TRY(FileDescriptor::Open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600));
  struct stat status {};
  fstat(fd.get(), &status);
  return RecordingFile{std::move(fd),
                       S_ISREG(status.st_mode) ? Container::kFile : Container::kPipe};
}

std::string DefaultRecordingPath() {
  struct stat status {};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

}  // namespace perfrig
