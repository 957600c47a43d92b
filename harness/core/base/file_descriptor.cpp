#include "harness/core/base/file_descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>

namespace perfrig {

Result<FileDescriptor> FileDescriptor::Open(const std::string& path, int flags, mode_t mode) {
  FileDescriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file.valid()) return FailErrno(path);
  return file;
}

void FileDescriptor::Close() {
  if (valid()) close(std::exchange(fd_, -1));
}

Result<Pipe> Pipe::Create() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return FailErrno("pipe");
  return Pipe{FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Result<size_t> ReadSome(int fd, std::span<std::byte> into) {
  const ssize_t count = TEMP_FAILURE_RETRY(read(fd, into.data(), into.size()));
  if (count < 0) return FailErrno("cannot read");
  return static_cast<size_t>(count);
}

Result<std::string> ReadAll(int fd, size_t limit) {
  std::string text;
  std::array<std::byte, 1 << 16> buffer;
  while (const size_t count = PERFRIG_TRY(ReadSome(fd, buffer))) {
    if (count > limit - text.size()) return Fail("longer than the limit of {} bytes", limit);
    // Room that stays unused costs nothing, and a kallsyms of megabytes would be copied often.
    if (text.size() >= buffer.size()) text.reserve(std::max(text.capacity(), size_t{16} << 20));
    text += AsText({buffer.data(), count});
  }
  return text;
}

Result<void> WriteAll(int fd, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) return FailErrno("cannot write");
    bytes = bytes.subspan(count);
  }
  return {};
}

}  // namespace perfrig
