// A file that a command writes when its work is done.
#pragma once

#include <string>

#include "harness/core/base/result.h"

namespace perfrig {

class OutputFile {
 public:
  // Checks now that `path` can be written later, and changes nothing. "-" is standard output.
  static Result<OutputFile> Prepare(const std::string& path);

  bool is_standard_output() const { return target_.empty(); }
  bool IsSameAs(const OutputFile& other) const {
    return target_ == other.target_ && target_ != "/dev/null";
  }

  // A regular file is replaced whole or not at all.
  Result<void> Write(std::string_view content) const;

 private:
  Result<void> Replace(std::string_view content) const;

  std::string path_;
  std::string target_;     // With symbolic links followed.
  bool in_place_ = false;  // A device or a FIFO.
};

// Prepare() and Write() at once.
Result<void> WriteOutput(const std::string& path, std::string_view content);

}  // namespace perfrig
