// A perf.data that a tool wrote on the mock kernel, read back.
#pragma once

#include "harness/core/abi/records.h"
#include "harness/core/analysis/findings.h"
#include "harness/core/perfdata/metadata.h"
#include "harness/core/perfdata/tool_records.h"
#include "harness/subjects/measuring/mock_session.h"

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
  // Empty if the file passes `perfrig check`, has every sample inside a map, has the attrs that the
  // session's last run opened, and has each record that the kernel delivered exactly once.
  std::vector<std::string> Departures(const MockSession& session) const;

  Metadata metadata;
  CheckReport report;
  std::vector<KernelRecord> records;  // As stored.
  std::vector<ToolRecord> tool_records;
  bool compressed = false;
};

// The standard workload for 20 ms: 40 million cycles and 60 million instructions, a quarter of them
// on each CPU.
MockSession Sampling(ToolRig& rig, std::string_view hardware = "intel");

// Runs the command and reads its output. Fails the running case for each of its Departures().
Result<RecordedFile> RecordFaithfully(MockSession& session, std::string_view command,
                                      std::string_view output = "perf.data");

template <typename Body>
std::vector<Body> BodiesOf(const RecordedFile& file) {
  std::vector<Body> bodies;
  for (const RecordedFile::KernelRecord& record : file.records) {
    if (record.type == Body::kType) bodies.push_back(std::get<Body>(record.Decode().body));
  }
  return bodies;
}

}  // namespace perfrig
