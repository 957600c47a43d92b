// A perf.data that a tool wrote on the mock kernel, read back.
#pragma once

#include "harness/core/abi/records.h"
#include "harness/core/analysis/findings.h"
#include "harness/core/perfdata/metadata.h"
#include "harness/core/perfdata/tool_records.h"
#include "suites/measuring/mock_session.h"

namespace perfrig {

struct RecordedFile {
  struct KernelRecord {
    // Its views are of `bytes`.
    Record Decode() const;

    std::string bytes;
    SampleLayout layout;
    std::string event;
    RecordType type{};
  };

  static Result<RecordedFile> Read(const std::string& path);

  // The samples of the event whose name starts so.
  uint64_t SamplesOf(std::string_view event) const;

  Metadata metadata;
  CheckReport report;
  std::vector<KernelRecord> records;  // As stored.
  std::vector<ToolRecord> tool_records;
  bool compressed = false;
};

// Fails the running case unless the file passes `perfrig check`, has every sample inside a map, has
// the attrs that were opened, and has each record that the kernel delivered exactly once.
void ExpectFaithful(const RecordedFile& file, const MockSession& session);

}  // namespace perfrig
