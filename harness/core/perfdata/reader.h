// Reads the records of a perf.data in any of its forms.
//
//   Reader reader = PERFRIG_TRY(Reader::Open(path));
//   while (const Entry* entry = reader.Next()) { ... }
//   return reader.status();
//
// SampleReader, on top of this, gives the samples as perf's commands see them.
#pragma once

#include <memory>

#include "harness/core/perfdata/metadata.h"
#include "harness/core/perfdata/time_sorter.h"

namespace perfrig {

enum class RecordOrder {
  kStored,
  // As perf delivers them: tool records and records without a time as soon as they are met, and
  // the rest by time, a round at a time. Equal times keep their stored order.
  kTime,
};

struct Entry {
  RecordView view;
  // Whose layout decodes it. Null for a tool's record, and for one whose id no event has.
  const Event* event = nullptr;
  uint64_t time = 0;  // Zero if it has none.
  // Where it is in the input; for a compressed one, where the COMPRESSED record that ends it is.
  // The files of a directory count as one input: see Reader::PlaceOf().
  uint64_t offset = 0;
};

class Reader {
 public:
  // A file, a directory, a FIFO, or "-" for standard input. Only input whose events cannot be
  // found is an error here: other damage is left to status().
  static Result<Reader> Open(const std::string& path, RecordOrder order = RecordOrder::kTime);
  // The bytes must outlive the reader.
  static Result<Reader> FromBytes(Bytes bytes, RecordOrder order = RecordOrder::kTime);

  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  // The next record of any type, known or not; null after the last whole one. A COMPRESSED record
  // comes before those that it holds. The entry and its bytes last until the next call.
  const Entry* Next() {
    if (next_ == end_ && !Refill()) [[unlikely]]
      return nullptr;
    // A round is larger than the nearest caches, and in time order its records lie far apart.
    if (end_ - next_ > kRecordsAhead) {
      const std::byte* later = next_[kRecordsAhead].record;
      __builtin_prefetch(later);
      __builtin_prefetch(later + 64);
    }
    const RecordKey& key = *next_++;
    const RecordHeader header = RecordHeader::At(key.record, entry_.view.order);
    entry_.view.type = header.type;
    entry_.view.misc = header.misc;
    entry_.view.body = {key.record + sizeof header, header.size - sizeof header};
    entry_.event = events_[key.event];
    entry_.time = key.time;
    entry_.offset = key.offset;
    return &entry_;
  }

  // After the last record: an error, with the path and the offset, if any part of the recording is
  // missing or could not be read. A feature that does not decode is only in Metadata::damage.
  Result<void> status() const;

  // Stays where it is when the reader is moved.
  const Metadata& metadata() const;
  // The event that was opened under this id, or null.
  const Event* FindEvent(EventId id) const;

  // The name of the file that holds an Entry's offset, and the offset within that file.
  std::pair<std::string, uint64_t> PlaceOf(uint64_t offset) const;
  // The same error, at that place.
  Error Locate(Error error) const;

 private:
  class Source;

  static constexpr ptrdiff_t kRecordsAhead = 16;

  explicit Reader(std::unique_ptr<Source> source);
  bool Refill();

  std::unique_ptr<Source> source_;
  const RecordKey* next_ = nullptr;
  const RecordKey* end_ = nullptr;
  const Event* const* events_ = nullptr;  // By RecordKey::event.
  Entry entry_;
};

}  // namespace perfrig
