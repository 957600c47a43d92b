// All that a reader learns of a recording besides its records.
#pragma once

#include <ctime>
#include <deque>

#include "harness/core/perfdata/features.h"

namespace perfrig {

enum class Container {
  kFile,       // A header that points to the events, the records and the features.
  kPipe,       // Nothing but records, some of which carry the events and the features.
  kDirectory,  // From `perf record --threads`: a file named data, and more records in data.N.
};

// Damage that a reader met and read around, or stopped at.
struct Damage {
  enum class Kind {
    kTruncated,    // The input ends early.
    kUnfinished,   // The recorder never completed the header.
    kFraming,      // A record's size is impossible, so nothing after it can be found.
    kCompression,  // Compressed data is corrupt, or past the limit.
    kUnreadable,   // The system refused a read.
    kSection,      // A section overlaps another.
    kToolRecord,   // A record that describes the recording cannot be decoded.
    kBuildIds,     // The build-id table cannot be decoded.
    // The records are whole in spite of these two.
    kFeature,      // Another feature cannot be decoded.
    kOverwritten,  // `perf inject` from a pipe to a file puts the attrs on top of a feature.
  };
  Kind kind{};
  Error error;
};

// In a pipe, events and features arrive as records: the usual ones are there once the reader is
// open, and later ones are added as it meets them.
struct Metadata {
  Container container = Container::kFile;
  ByteOrder order = ByteOrder::native;
  bool has_first_magic = false;  // PERFFILE, from before perf 3.4.
  time_t modified = 0;           // When the file was last written. Zero for bytes in memory.
  std::deque<Event> events;      // An event never moves.
  Features features;
  // Where each feature that the recording has is stored, whether or not it could be decoded.
  std::map<Feature, FileSection> feature_sections;
  FileSection data;  // The records, as a file's header has them.
  std::vector<Damage> damage;
};

}  // namespace perfrig
