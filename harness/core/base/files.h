// Whole files by path. Every error names the path.
#pragma once

#include <string>

#include "harness/core/base/bytes.h"
#include "harness/core/base/result.h"

namespace perfrig {

// Reads to the end, so it also works on procfs, sysfs and pipes.
Result<std::string> ReadFile(const std::string& path, size_t limit = size_t{1} << 30);

// Creates or truncates the file, and any missing folder above it.
Result<void> WriteFile(const std::string& path, std::string_view content);

// A folder that is removed, with all it holds, when this goes out of scope.
class TempFolder {
 public:
  // Under $TMPDIR, or /tmp, and private to this user.
  static Result<TempFolder> Create();

  TempFolder(TempFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  TempFolder& operator=(TempFolder&&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

 private:
  explicit TempFolder(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

}  // namespace perfrig
