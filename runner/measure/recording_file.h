// Where `record` writes.
#pragma once

#include "harness/core/base/file_descriptor.h"
#include "harness/core/perfdata/metadata.h"

namespace perfrig {

struct RecordingFile {
  // "-" is standard output. A file that holds anything is first renamed to PATH.old, and the new
  // one is private to its owner. What is not a regular file gets the pipe format.
  static Result<RecordingFile> Create(const std::string& path);

  FileDescriptor fd;
  Container container = Container::kFile;
};

// "perf.data", or as in perf "-" when standard output is a pipe.
std::string DefaultRecordingPath();

}  // namespace perfrig
