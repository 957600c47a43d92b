// A scratch file to hand to another program as a stream. It has no name, so nothing of it is left
// even if perfrig is killed.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"

namespace perfrig {

class UnnamedFile {
 public:
  // Every write appends.
  static Result<UnnamedFile> Create() {
    FileDescriptor file(memfd_create("perfrig", MFD_CLOEXEC));
    if (!file.valid() || fcntl(file.get(), F_SETFL, O_APPEND) != 0)
      return FailErrno("memfd_create");
    return UnnamedFile(std::move(file));
  }

  int fd() const { return file_.get(); }
  // For this process only.
  std::string path() const { return fmt::format("/proc/self/fd/{}", fd()); }
  std::string Text() const { return ReadFile(path()).value_or(""); }

 private:
  explicit UnnamedFile(FileDescriptor file) : file_(std::move(file)) {}

  FileDescriptor file_;
};

}  // namespace perfrig
