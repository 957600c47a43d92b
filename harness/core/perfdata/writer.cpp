#include "harness/core/perfdata/writer.h"

#include <unistd.h>

#include "harness/core/abi/framing.h"
#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/mapped_file.h"
#include "harness/core/perfdata/file_header.h"
#include "harness/core/perfdata/zstd_stream.h"

namespace perfrig {
namespace {

constexpr size_t kFlushSize = size_t{256} << 10;
// perf expands each compressed record into a buffer whose size the recording gives. No more than
// this is compressed at once, so none expands to more.
constexpr size_t kCompressedAtOnce = size_t{256} << 10;
// Leaves room for a COMPRESSED2 record's header, size and padding.
constexpr size_t kLargestPayload = UINT16_MAX - 3 * sizeof(uint64_t);

void WriteCompressedRecord(RecordType type, Bytes payload, ByteWriter& out) {
  const bool padded = type == RecordType::kCompressed2;
  const size_t body =
      padded ? sizeof(uint64_t) + AlignUp(payload.size(), sizeof(uint64_t)) : payload.size();
  const size_t end = out.size() + sizeof(RecordHeader) + body;
  out.Write(type);
  out.Write(Misc());
  out.Write(static_cast<uint16_t>(sizeof(RecordHeader) + body));
  if (padded) out.Write<uint64_t>(payload.size());
  out.WriteBytes(payload);
  out.WriteZeros(end - out.size());
}

std::vector<Feature> KeysOf(const std::map<Feature, std::string>& stored) {
  std::vector<Feature> keys;
  keys.reserve(stored.size());
  for (const auto& [feature, bytes] : stored) keys.push_back(feature);
  return keys;
}

// The last place at or before `limit` where the records in `file` may end. What is compressed is
// whole only where another record follows it.
Result<uint64_t> LastCut(int fd, uint64_t first_record, uint64_t limit, ByteOrder order) {
  const MappedFile file = PERFRIG_TRY(MappedFile::Open(fmt::format("/proc/self/fd/{}", fd)));
  uint64_t cut = first_record;
  Bytes rest = file.bytes().first(limit).subspan(std::min(first_record, limit));
  while (const std::optional<RecordView> record = TakeRecord(rest, order)) {
    if (!IsCompressed(record->type)) cut = limit - rest.size();
  }
  return cut;
}

}  // namespace

Writer::Writer(int fd, std::vector<Event> events, Features features, const WriteOptions& options)
    : fd_(fd),
      events_(std::move(events)),
      features_(std::move(features)),
      options_(options),
      out_(options.order),
      uncompressed_(options.order) {
  // The format has one size for all attrs.
  uint32_t attr_size = kSmallestAttrSize;
  for (const Event& event : events_) attr_size = std::max(attr_size, event.attr.size);
  for (Event& event : events_) event.attr.size = attr_size;
  attr_entry_size_ = attr_size + sizeof(FileSection);
  if (options.compression) compressor_ = std::make_unique<Compressor>(options.compression->level);
}

Writer::Writer(Writer&&) noexcept = default;
Writer::~Writer() = default;

Result<Writer> Writer::ToDescriptor(int fd, std::vector<Event> events, Features features,
                                    const WriteOptions& options) {
  Writer writer(fd, std::move(events), std::move(features), options);
  if (options.container == Container::kPipe) {
    PERFRIG_TRY(writer.StartPipe());
  } else {
    writer.StartFile();
  }
  PERFRIG_TRY(writer.Flush());
  return writer;
}

Result<Writer> Writer::ToMemory(std::vector<Event> events, Features features,
                                const WriteOptions& options) {
  return ToDescriptor(-1, std::move(events), std::move(features), options);
}

std::map<Feature, std::string> Writer::StoredFeatures() const {
  Features features = features_;
  if (std::any_of(events_.begin(), events_.end(), [](auto& e) { return !e.name.empty(); })) {
    features.event_descriptions.clear();
    for (const Event& event : events_) {
      features.event_descriptions.push_back({event.attr, event.name, event.ids});
    }
  }
  if (options_.compression) {
    features.compression = {
        .level = static_cast<uint32_t>(options_.compression->level),
        .ratio = static_cast<uint32_t>(before_compression_ / std::max<uint64_t>(size(), 1)),
        .buffer_size = 2 * kCompressedAtOnce};
  }
  // perf takes a foreign file without a hostname for one without features.
  if (options_.order != ByteOrder::native && features != Features() && !features.hostname) {
    features.hostname = "";
  }
  return EncodeFeatures(features, options_.order);
}

Result<void> Writer::StartPipe() {
  out_.Write(kPerfMagic);
  out_.Write(kPipeHeaderSize);
  for (const Event& event : events_) PERFRIG_TRY(Write(AttrRecord{event.attr, event.ids}));
  std::map<Feature, std::string> stored = StoredFeatures();
  // These two have records of their own.
  stored.erase(Feature::kBuildId);
  auto tracing_data = stored.extract(Feature::kTracingData);
  for (auto& [feature, bytes] : stored) {
    bytes.resize(AlignUp(bytes.size(), sizeof(uint64_t)));
    PERFRIG_TRY(Write(FeatureRecord{Raw(feature), bytes}));
  }
  if (tracing_data) {
    std::string& bytes = tracing_data.mapped();
    bytes.resize(AlignUp(bytes.size(), sizeof(uint64_t)));
    PERFRIG_TRY(Write(TracingDataRecord{static_cast<uint32_t>(bytes.size())}, AsBytes(bytes)));
  }
  for (const BuildIdEntry& entry : features_.build_ids) PERFRIG_TRY(Write(entry));
  return {};
}

void Writer::StartFile() {
  attrs_ = {kFileHeaderSize, events_.size() * attr_entry_size_};
  for (const Event& event : events_) attrs_.offset += event.ids.size() * sizeof(EventId);
  const FileSection data{attrs_.offset + attrs_.size, 0};
  EncodeFileHeader({attr_entry_size_, attrs_, data, KeysOf(StoredFeatures())}, out_);
  for (const Event& event : events_) {
    for (const EventId id : event.ids) out_.Write(id);
  }
  uint64_t ids_offset = kFileHeaderSize;
  for (const Event& event : events_) {
    EncodeAttr(event.attr, out_);
    const uint64_t ids_size = event.ids.size() * sizeof(EventId);
    out_.Write(std::exchange(ids_offset, ids_offset + ids_size));
    out_.Write(ids_size);
  }
}

Result<void> Writer::Write(const Record& record, size_t event) {
  if (event >= events_.size()) return Fail("there is no event {} to write a record of", event);
  PERFRIG_TRY(EncodeRecord(events_[event].layout, record, compressor_ ? uncompressed_ : out_));
  return FlushIfFull();
}

Result<void> Writer::WriteEncoded(Bytes records) {
  // A ring's worth goes out from where it lies: copying it first would double a recorder's work.
  if (fd_ >= 0 && !compressor_ && records.size() >= kFlushSize / 4) {
    PERFRIG_TRY(Flush());
    PERFRIG_TRY(WriteAll(fd_, records));
    flushed_ += records.size();
    return {};
  }
  (compressor_ ? uncompressed_ : out_).WriteBytes(records);
  return FlushIfFull();
}

Result<void> Writer::Write(const ToolRecord& record, Bytes payload) {
  PERFRIG_TRY(Compress());
  PERFRIG_TRY(EncodeToolRecord(record, out_));
  out_.WriteBytes(payload);
  return FlushIfFull();
}

Result<void> Writer::FinishRound() {
  PERFRIG_TRY(Write(FinishedRoundRecord()));
  return Flush();
}

Result<void> Writer::Compress() {
  if (!options_.compression) return {};
  const Compression& form = *options_.compression;
  const size_t largest = std::clamp<size_t>(form.largest_payload, 1, kLargestPayload);
  const Bytes records = uncompressed_.bytes();
  for (size_t at = 0; at < records.size(); at += kCompressedAtOnce) {
    const std::vector<std::byte> compressed = PERFRIG_TRY(compressor_->Compress(
        records.subspan(at, std::min(kCompressedAtOnce, records.size() - at))));
    for (Bytes rest = compressed; !rest.empty();) {
      const size_t size = std::min(largest, rest.size());
      WriteCompressedRecord(form.record_type, rest.first(size), out_);
      rest = rest.subspan(size);
    }
  }
  before_compression_ += records.size();
  uncompressed_.Truncate(0);
  return {};
}

Result<void> Writer::Flush() {
  if (fd_ < 0) return {};
  PERFRIG_TRY(WriteAll(fd_, out_.bytes()));
  flushed_ += out_.size();
  out_.Truncate(0);
  return {};
}

Result<void> Writer::FlushIfFull() {
  if (uncompressed_.size() >= kCompressedAtOnce) PERFRIG_TRY(Compress());
  return out_.size() >= kFlushSize ? Flush() : Result<void>();
}

// Appends the features, and returns the header that points to them.
ByteWriter Writer::FinishFile() {
  const uint64_t data_offset = attrs_.offset + attrs_.size;
  const FileSection data{data_offset, size() - data_offset};
  const std::map<Feature, std::string> stored = StoredFeatures();
  uint64_t offset = size() + stored.size() * sizeof(FileSection);
  for (const auto& [feature, bytes] : stored) {
    out_.Write(std::exchange(offset, offset + bytes.size()));
    out_.Write<uint64_t>(bytes.size());
  }
  for (const auto& [feature, bytes] : stored) out_.WriteBytes(AsBytes(bytes));
  ByteWriter header(options_.order);
  EncodeFileHeader({attr_entry_size_, attrs_, data, KeysOf(stored)}, header);
  return header;
}

Result<std::string> Writer::Finish() {
  PERFRIG_TRY(Compress());
  const ByteWriter header = options_.container == Container::kPipe ? ByteWriter() : FinishFile();
  if (fd_ < 0)
    return std::string(AsText(out_.bytes())).replace(0, header.size(), AsText(header.bytes()));
  PERFRIG_TRY(Flush());
  if (header.size() == 0) return std::string();
  if (lseek(fd_, 0, SEEK_SET) != 0) return FailErrno("going back to the header");
  PERFRIG_TRY(WriteAll(fd_, header.bytes()));
  return std::string();
}

Result<void> Writer::Salvage() {
  const off_t space = lseek(fd_, 0, SEEK_END);
  if (space < 0) return FailErrno("finding the end");
  uint64_t features_size = 0;
  for (const auto& [feature, bytes] : StoredFeatures()) {
    features_size += sizeof(FileSection) + bytes.size();
  }
  const uint64_t first_record = attrs_.offset + attrs_.size;
  const uint64_t limit = space - std::min<uint64_t>(space, features_size);
  flushed_ = PERFRIG_TRY(LastCut(fd_, first_record, limit, options_.order));
  if (flushed_ == first_record) return Fail("there is no room for even one record");
  out_.Truncate(0);
  uncompressed_.Truncate(0);
  if (lseek(fd_, static_cast<off_t>(flushed_), SEEK_SET) < 0) return FailErrno("going back");
  PERFRIG_TRY(Finish());
  if (ftruncate(fd_, static_cast<off_t>(flushed_)) != 0) return FailErrno("cutting the file");
  return {};
}

}  // namespace perfrig
