// Writes a perf.data that perf can read.
#pragma once

#include <memory>

#include "harness/core/abi/records.h"
#include "harness/core/perfdata/metadata.h"
#include "harness/core/perfdata/tool_records.h"

namespace perfrig {

struct Compression {
  int level = 1;
  // COMPRESSED, or COMPRESSED2, which needs perf 6.16.
  RecordType record_type = RecordType::kCompressed;
  // The most compressed bytes in one record. A small value splits records across several.
  uint16_t largest_payload = 65000;
};

struct WriteOptions {
  Container container = Container::kFile;  // Or kPipe.
  ByteOrder order = ByteOrder::native;
  std::optional<Compression> compression;  // Of the kernel's records.
};

class Compressor;

class Writer {
 public:
  // Writes to `fd`, which stays the caller's. For a file it must be able to seek, and until
  // Finish() it holds what a killed `perf record` leaves.
  static Result<Writer> ToDescriptor(int fd, std::vector<Event> events, Features features = {},
                                     const WriteOptions& options = {});
  static Result<Writer> ToMemory(std::vector<Event> events, Features features = {},
                                 const WriteOptions& options = {});

  Writer(Writer&&) noexcept;
  ~Writer();

  const std::vector<Event>& events() const { return events_; }
  // A file's features may change until Finish(). A pipe's were sent at the start.
  Features& features() { return features_; }
  // How many bytes the output has so far.
  uint64_t size() const { return flushed_ + out_.size(); }

  // A kernel record of events()[event].
  Result<void> Write(const Record& record, size_t event = 0);
  // Records that are already encoded in the output's byte order, such as a ring's content. One
  // record may be split over two calls.
  Result<void> WriteEncoded(Bytes records);
  // `payload` follows an AUXTRACE or TRACING_DATA record, whose payload_size is the caller's to
  // set.
  Result<void> Write(const ToolRecord& record, Bytes payload = {});
  // Promises that no later record is older than the newest one before the previous marker. Also
  // hands everything so far to the descriptor.
  Result<void> FinishRound();

  // Call once. Returns the whole recording if it is written to memory, and else nothing.
  Result<std::string> Finish();
  // After a write to a file has failed, as on a full disk: makes what did reach it a whole
  // recording, in the space that it already has.
  Result<void> Salvage();

 private:
  Writer(int fd, std::vector<Event> events, Features features, const WriteOptions& options);

  Result<void> StartPipe();
  void StartFile();
  ByteWriter FinishFile();
  std::map<Feature, std::string> StoredFeatures() const;
  Result<void> Compress();
  Result<void> Flush();
  Result<void> FlushIfFull();

  int fd_;
  std::vector<Event> events_;
  Features features_;
  WriteOptions options_;
  ByteWriter out_;
  ByteWriter uncompressed_;
  std::unique_ptr<Compressor> compressor_;
  uint64_t flushed_ = 0;
  uint64_t before_compression_ = 0;
  uint64_t attr_entry_size_ = 0;
  FileSection attrs_;
};

}  // namespace perfrig
