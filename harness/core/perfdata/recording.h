// An opened perf.data: its metadata, and where its records are.
#pragma once

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/mapped_file.h"
#include "harness/core/perfdata/event_table.h"
#include "harness/core/perfdata/record_scanner.h"

namespace perfrig {

class Recording {
 public:
  // A directory has several files of records. Each one's offsets go on from the one before.
  struct Part {
    std::string name;
    uint64_t base = 0;
    RecordInput input;
  };

  Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  // Call one of these, once. Errors name the path.
  Result<void> Open(const std::string& path);
  Result<void> Open(Bytes bytes) { return AddFirstPart("", bytes, /*mapped=*/false); }

  const std::vector<Part>& parts() const { return parts_; }
  Metadata& metadata() { return metadata_; }
  EventTable& events() { return events_; }

  // Takes what a tool's record says of the events and features.
  void Learn(const RecordView& record, RecordScanner& scanner);

  std::pair<std::string, uint64_t> PlaceOf(uint64_t offset) const;

 private:
  Result<void> OpenFile(const std::string& path, const std::string& name);
  Result<void> OpenStream(int fd, const std::string& name);
  Result<void> AddFirstPart(const std::string& name, Bytes bytes, bool mapped);
  Result<void> AddThreadFiles(const std::string& first);
  void NoteMissing(const std::string& first, size_t number);
  Result<void> Apply(const RecordView& record, RecordScanner& scanner);

  Metadata metadata_;
  EventTable events_{metadata_.events};
  std::vector<Part> parts_;
  std::vector<MappedFile> files_;
  FileDescriptor stream_;
  std::string copy_;  // Of a recording in file form that came through a pipe.
};

}  // namespace perfrig
