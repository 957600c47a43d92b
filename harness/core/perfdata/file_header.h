// The start of a perf.data, and the sections that a file's header points to.
//
//   file:  header | ids | attrs | records | table of features | features
//   pipe:  magic and size | records
#pragma once

#include "harness/core/perfdata/event_table.h"

namespace perfrig {

inline constexpr uint64_t kPerfMagic = 0x32454c4946524550;  // "PERFILE2" when little-endian.
inline constexpr uint64_t kPipeHeaderSize = 16;
inline constexpr uint64_t kFileHeaderSize = 104;

// Sets the container and the byte order from the first kPipeHeaderSize bytes.
Result<void> ReadSignature(Bytes start, Metadata& metadata);

struct FileRecords {
  Bytes bytes;
  // Why these may not be all. Its offset is for the caller to set, to the end of the whole records.
  std::optional<Damage> cut;
};

// Reads a file's events and features, after ReadSignature().
Result<FileRecords> ReadFileSections(Bytes file, Metadata& metadata, EventTable& events);

// Decodes a feature that is stored at `offset` and names events from it, or notes the damage.
void ReadFeature(Feature feature, Bytes bytes, uint64_t offset, Metadata& metadata,
                 EventTable& events);

struct FileHeader {
  uint64_t attr_entry_size = 0;  // An attr, and the section of its ids.
  FileSection attrs;
  FileSection data;
  std::vector<Feature> features;  // In ascending order.
};

void EncodeFileHeader(const FileHeader& header, ByteWriter& out);

}  // namespace perfrig
