#include "harness/core/perfdata/recording.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/core/base/byte_cursor.h"
#include "harness/core/perfdata/file_header.h"
#include "harness/core/perfdata/tool_records.h"

namespace perfrig {
namespace {

constexpr size_t kLargestCopy = size_t{4} << 30;
constexpr size_t kWidestGap = 64;
constexpr int kPipeSize = 1 << 20;
// Past this much damage, a recording is garbage and more notes would only take memory.
constexpr size_t kMostDamage = 1000;
// How simpleperf gives the ids of events that it opened after writing the attrs.
constexpr RecordType kSimpleperfEventIds{32774};

// As many of the first kPipeHeaderSize bytes as there are.
Result<std::string> ReadStart(int fd) {
  std::string start(kPipeHeaderSize, '\0');
  size_t size = 0;
  for (size_t added = 1; added != 0 && size < start.size(); size += added) {
    added = PERFRIG_TRY(ReadSome(fd, std::as_writable_bytes(std::span(start)).subspan(size)));
  }
  start.resize(size);
  return start;
}

}  // namespace

Result<void> Recording::Open(const std::string& path) {
  struct stat status {};
  if ((path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0)
    return FailErrno(path);
  metadata_.modified = status.st_mtime;
  if (path == "-") {
    const std::string name = "standard input";
    // A redirected file is mapped like any other, unless some of it has been read.
    if (S_ISREG(status.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 &&
        access("/dev/stdin", R_OK) == 0) {
      return OpenFile("/dev/stdin", name);
    }
    return InContext(name, OpenStream(STDIN_FILENO, name));
  }
  if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) {
    const std::string first = S_ISDIR(status.st_mode) ? path + "/data" : path;
    PERFRIG_TRY(OpenFile(first, first));
    const bool has_parts = S_ISDIR(status.st_mode) || metadata_.features.directory_version;
    return has_parts ? AddThreadFiles(first) : Result<void>();
  }
  stream_ = PERFRIG_TRY(FileDescriptor::Open(path, O_RDONLY));
  return InContext(path, OpenStream(stream_.get(), path));
}

Result<void> Recording::OpenFile(const std::string& path, const std::string& name) {
  const Bytes bytes = files_.emplace_back(PERFRIG_TRY(MappedFile::Open(path))).bytes();
  return InContext(name, AddFirstPart(name, bytes, /*mapped=*/true));
}

Result<void> Recording::OpenStream(int fd, const std::string& name) {
  fcntl(fd, F_SETPIPE_SZ, kPipeSize);  // Fewer, larger reads if it is a pipe and this is allowed.
  copy_ = PERFRIG_TRY(ReadStart(fd));
  PERFRIG_TRY(ReadSignature(AsBytes(copy_), metadata_));
  if (metadata_.container == Container::kPipe) {
    parts_.push_back({name, 0, {.fd = fd, .offset = kPipeHeaderSize}});
    return {};
  }
  copy_ += PERFRIG_TRY(ReadAll(fd, kLargestCopy));
  return AddFirstPart(name, AsBytes(copy_), /*mapped=*/false);
}

Result<void> Recording::AddFirstPart(const std::string& name, Bytes bytes, bool mapped) {
  PERFRIG_TRY(ReadSignature(bytes, metadata_));
  RecordInput input{.bytes = bytes.subspan(kPipeHeaderSize), .offset = kPipeHeaderSize};
  if (metadata_.container == Container::kFile) {
    const FileRecords records = PERFRIG_TRY(ReadFileSections(bytes, metadata_, events_));
    input = {.bytes = records.bytes, .offset = metadata_.data.offset, .cut = records.cut};
    input.sized = true;
  }
  input.mapped = mapped;
  parts_.push_back({name, 0, std::move(input)});
  return {};
}

// perf numbers them from 0 without a gap, so a gap is a file that was lost.
Result<void> Recording::AddThreadFiles(const std::string& first) {
  metadata_.container = Container::kDirectory;
  std::optional<size_t> missing;
  for (size_t number = 0; number < missing.value_or(number) + kWidestGap; ++number) {
    const std::string path = fmt::format("{}.{}", first, number);
    Result<MappedFile> file = MappedFile::Open(path);
    if (!file && file.error().error_number == ENOENT) {
      if (!missing) missing = number;
      continue;
    }
    if (missing) NoteMissing(first, *std::exchange(missing, {}));
    const uint64_t base = parts_.back().base + files_.back().bytes().size() + 1;
    const Bytes bytes = files_.emplace_back(PERFRIG_TRY(std::move(file))).bytes();
    parts_.push_back({path, base, {.bytes = bytes, .mapped = true, .offset = base}});
  }
  // Version 0 is that of `perf record --kcore`, whose records are all in the first file.
  if (parts_.size() == 1 && metadata_.features.directory_version.value_or(0) != 0)
    NoteMissing(first, 0);
  return {};
}

void Recording::NoteMissing(const std::string& first, size_t number) {
  const std::string what =
      fmt::format("truncated: the records in {}.{} are missing", first, number);
  metadata_.damage.push_back({Damage::Kind::kTruncated, {what, metadata_.data.offset}});
}

void Recording::Learn(const RecordView& record, RecordScanner& scanner) {
  const Result<void> applied = Apply(record, scanner);
  if (!applied) {
    metadata_.damage.push_back(
        {Damage::Kind::kToolRecord, {applied.error().message, scanner.offset()}});
  }
  if (metadata_.damage.size() > kMostDamage) metadata_.damage.pop_back();
}

Result<void> Recording::Apply(const RecordView& record, RecordScanner& scanner) {
  using enum RecordType;
  if (record.type == kHeaderTracingData) {
    const std::string payload = scanner.TakePayload();
    ReadFeature(Feature::kTracingData, AsBytes(payload), scanner.offset(), metadata_, events_);
  }
  if (record.type == kSimpleperfEventIds) {
    ByteCursor in(record.body, record.order);
    for (auto count = in.Read<uint64_t>(); count > 0 && in.Require(2 * sizeof(uint64_t)); --count) {
      const auto index = in.Read<uint64_t>();
      events_.AddId(index, in.Read<EventId>());
    }
  }
  if (record.type != kHeaderAttr && record.type != kHeaderFeature &&
      record.type != kHeaderBuildId && record.type != kEventUpdate) {
    return {};
  }
  ToolRecord decoded = PERFRIG_TRY(DecodeToolRecord(record));
  if (auto* event = std::get_if<AttrRecord>(&decoded)) {
    return events_.Add(event->attr, event->ids, scanner.offset());
  }
  if (auto* entry = std::get_if<BuildIdEntry>(&decoded)) {
    metadata_.features.build_ids.push_back(std::move(*entry));
  } else if (auto* update = std::get_if<EventUpdateRecord>(&decoded)) {
    if (update->kind == EventUpdateRecord::Kind::kName) events_.Rename(update->id, update->text);
  } else if (auto* stored = std::get_if<FeatureRecord>(&decoded)) {
    if (stored->feature > UINT8_MAX) return Fail("there is no feature {}", stored->feature);
    const auto feature = static_cast<Feature>(stored->feature);
    // An empty one past the recorder's last known feature marks the end of them.
    if (stored->stored.empty() && feature != Feature::kBranchStack && feature != Feature::kStat) {
      return {};
    }
    ReadFeature(feature, AsBytes(stored->stored), scanner.offset(), metadata_, events_);
  }
  return {};
}

std::pair<std::string, uint64_t> Recording::PlaceOf(uint64_t offset) const {
  const Part* holder = &parts_.front();
  for (const Part& part : parts_) {
    if (part.base <= offset) holder = &part;
  }
  return {holder->name, offset - holder->base};
}

}  // namespace perfrig
