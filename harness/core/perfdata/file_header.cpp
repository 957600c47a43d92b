#include "harness/core/perfdata/file_header.h"

#include <array>

#include "harness/core/abi/wire_array.h"
#include "harness/core/base/byte_cursor.h"

namespace perfrig {
namespace {

constexpr std::string_view kFirstMagic = "PERFFILE";
constexpr uint64_t kHeaderSizeWithoutFeatures = 72;
constexpr size_t kFeatureBits = 256;
constexpr size_t kAttrsField = 24;
constexpr size_t kDataField = 40;

FileSection ReadSection(ByteCursor& in) { return {in.Read<uint64_t>(), in.Read<uint64_t>()}; }

bool Holds(Bytes file, FileSection section) {
  return section.offset <= file.size() && section.size <= file.size() - section.offset;
}

bool Overlap(FileSection a, FileSection b) {
  if (a.offset > b.offset) std::swap(a, b);
  return b.size > 0 && b.offset - a.offset < a.size;
}

Bytes Content(Bytes file, FileSection section) {
  return file.subspan(section.offset, section.size);
}

template <typename Word>
std::vector<Feature> SetBits(Bytes bitmap, ByteOrder order) {
  constexpr size_t kBits = 8 * sizeof(Word);
  std::vector<Feature> features;
  for (size_t bit = 0; bit < 8 * bitmap.size(); ++bit) {
    const auto word = Load<Word>(&bitmap[bit / kBits * sizeof(Word)], order);
    if ((word >> bit % kBits & 1) != 0) features.push_back(static_cast<Feature>(bit));
  }
  return features;
}

// The bitmap is an array of the recorder's longs, whose width matters if it was big-endian. Every
// such recorder writes the hostname, which shows the width.
std::vector<Feature> ReadFeatureBits(Bytes bitmap, ByteOrder order) {
  const std::vector<Feature> narrow = SetBits<uint32_t>(bitmap, order);
  const std::vector<Feature> wide = SetBits<uint64_t>(bitmap, order);
  const auto named = [](const std::vector<Feature>& features) {
    return std::count(features.begin(), features.end(), Feature::kHostname) > 0;
  };
  return named(narrow) && !named(wide) ? narrow : wide;
}

Result<FileHeader> DecodeFileHeader(Bytes file, ByteOrder order) {
  ByteCursor in(file, order);
  in.Skip(sizeof kPerfMagic);
  const auto size = in.Read<uint64_t>();
  if (size < kFileHeaderSize && size != kHeaderSizeWithoutFeatures) {
    return FailAt(sizeof kPerfMagic, "the header's size is {}, which no perf.data has", size);
  }
  FileHeader header{in.Read<uint64_t>(), ReadSection(in), ReadSection(in)};
  ReadSection(in);  // The names of event types, which perf no longer writes or reads.
  if (size >= kFileHeaderSize) {
    header.features = ReadFeatureBits(in.ReadBytes(kFeatureBits / 8), order);
  }
  if (!in.ok()) return FailAt(file.size(), "truncated: the file ends inside its header");
  return header;
}

Result<void> ReadEvents(Bytes file, const FileHeader& header, ByteOrder order, EventTable& events) {
  const uint64_t step = header.attr_entry_size;
  if (step < kSmallestAttrSize + sizeof(FileSection) || header.attrs.size % step != 0) {
    return FailAt(kPipeHeaderSize, "attrs of {} bytes each cannot make a section of {}", step,
                  header.attrs.size);
  }
  if (!Holds(file, header.attrs)) {
    return FailAt(kAttrsField, "the attrs lie beyond the file's {} bytes", file.size());
  }
  uint64_t id_bytes = 0;
  for (uint64_t at = header.attrs.offset; at < header.attrs.offset + header.attrs.size;
       at += step) {
    ByteCursor in(file.subspan(at, step), order);
    const Result<Attr> attr = DecodeAttr(in.ReadBytes(step - sizeof(FileSection)), order);
    if (!attr) return FailAt(at, "{}", attr.error().message);
    const FileSection section = ReadSection(in);
    if (!Holds(file, section) || (id_bytes += section.size) > file.size()) {
      return FailAt(at, "an attr's ids lie beyond the file's {} bytes", file.size());
    }
    const WireArray<EventId> ids(Content(file, section).first(section.size & ~uint64_t{7}), order);
    const Result<void> added = events.Add(*attr, ids.ToVector(), at);
    if (!added) return FailAt(at, "{}", added.error().message);
  }
  return {};
}

Result<void> ApplyFeature(Feature feature, Bytes bytes, Metadata& metadata, EventTable& events) {
  PERFRIG_TRY(DecodeFeature(feature, bytes, metadata.order, metadata.features));
  if (feature == Feature::kEventDesc) events.NameFrom(metadata.features.event_descriptions);
  if (feature == Feature::kTracingData)
    events.NameFrom(PERFRIG_TRY(DecodeTracingData(AsText(bytes))));
  return {};
}

void ReadFeatures(Bytes file, const FileHeader& header, Metadata& metadata, EventTable& events) {
  const uint64_t table_offset = header.data.offset + header.data.size;
  const uint64_t table_end = table_offset + header.features.size() * sizeof(FileSection);
  ByteCursor table(file.subspan(table_offset), metadata.order);
  for (const Feature feature : header.features) {
    const uint64_t row = table_offset + table.position();
    const FileSection section = ReadSection(table);
    if (!table.ok() || !Holds(file, section)) {
      const std::string what =
          fmt::format("truncated: feature {} {} lies beyond the file's {} bytes", Raw(feature),
                      FeatureName(feature), file.size());
      metadata.damage.push_back({Damage::Kind::kTruncated, {what, row}});
      return;
    }
    if (Overlap(section, {header.data.offset, table_end - header.data.offset})) {
      const std::string what =
          fmt::format("feature {} {} overlaps the records", Raw(feature), FeatureName(feature));
      metadata.damage.push_back({Damage::Kind::kSection, {what, row}});
      continue;
    }
    if (header.attrs.offset >= table_end &&
        Overlap(section, {table_end, header.attrs.offset + header.attrs.size - table_end})) {
      const std::string what =
          fmt::format("the attrs were written over feature {}", FeatureName(feature));
      metadata.damage.push_back({Damage::Kind::kOverwritten, {what, section.offset}});
      continue;
    }
    ReadFeature(feature, Content(file, section), section.offset, metadata, events);
  }
}

// A header that gives no size for the records is one that a killed recorder left, unless there
// really are none. Then the table of features follows, and points just past itself.
bool IsUnfinished(Bytes file, const FileHeader& header, ByteOrder order) {
  if (header.data.size != 0) return false;
  ByteCursor table(file.subspan(header.data.offset), order);
  if (header.features.empty()) return table.remaining() > 0;
  const FileSection first = ReadSection(table);
  return !table.ok() || first.offset <= header.data.offset || !Holds(file, first);
}

}  // namespace

Result<void> ReadSignature(Bytes start, Metadata& metadata) {
  if (start.empty()) return Fail("the input is empty");
  const std::string_view magic = AsText(start).substr(0, sizeof kPerfMagic);
  if (magic != "PERFILE2" && magic != "2ELIFREP" && magic != kFirstMagic) {
    return FailAt(0, "not a perf.data: it does not start with PERFILE2");
  }
  if (start.size() < kPipeHeaderSize) {
    return FailAt(start.size(), "truncated: the file ends inside its header");
  }
  const std::byte* size = &start[sizeof kPerfMagic];
  // The first magic is the same text in either order, so the small size after it has to tell.
  const bool big = magic == kFirstMagic ? Load<uint64_t>(size, ByteOrder::little) > UINT32_MAX
                                        : magic != "PERFILE2";
  metadata.has_first_magic = magic == kFirstMagic;
  metadata.order = big ? ByteOrder::big : ByteOrder::little;
  const bool pipe = Load<uint64_t>(size, metadata.order) == kPipeHeaderSize;
  metadata.container = pipe ? Container::kPipe : Container::kFile;
  return {};
}

Result<FileRecords> ReadFileSections(Bytes file, Metadata& metadata, EventTable& events) {
  const FileHeader header = PERFRIG_TRY(DecodeFileHeader(file, metadata.order));
  PERFRIG_TRY(ReadEvents(file, header, metadata.order, events));
  metadata.data = header.data;
  if (header.data.offset < kHeaderSizeWithoutFeatures || header.data.offset > file.size()) {
    return FailAt(kDataField, "the records start at {}, outside the file's {} bytes",
                  header.data.offset, file.size());
  }
  if (Overlap(header.attrs, header.data)) {
    metadata.damage.push_back(
        {Damage::Kind::kSection, {"the attrs overlap the records", kAttrsField}});
  }
  const Bytes to_the_end = file.subspan(header.data.offset);
  if (IsUnfinished(file, header, metadata.order)) {
    const Error error{"the recorder was killed or is still running: its records stop"};
    return FileRecords{to_the_end, Damage{Damage::Kind::kUnfinished, error}};
  }
  if (!Holds(file, header.data)) {
    const Error error{fmt::format("truncated: {} bytes of records are missing; whole ones stop",
                                  header.data.size - to_the_end.size())};
    return FileRecords{to_the_end, Damage{Damage::Kind::kTruncated, error}};
  }
  ReadFeatures(file, header, metadata, events);
  return FileRecords{Content(file, header.data)};
}

void ReadFeature(Feature feature, Bytes bytes, uint64_t offset, Metadata& metadata,
                 EventTable& events) {
  metadata.feature_sections[feature] = {offset, bytes.size()};
  // perf reserves a section for a feature even if it then finds nothing to put there.
  if (bytes.empty() && feature != Feature::kBranchStack && feature != Feature::kStat) return;
  const Result<void> decoded = ApplyFeature(feature, bytes, metadata, events);
  if (decoded) return;
  const Error& error = decoded.error();
  metadata.damage.push_back(
      {feature == Feature::kBuildId ? Damage::Kind::kBuildIds : Damage::Kind::kFeature,
       {fmt::format("feature {}: {}", FeatureName(feature), error.message),
        offset + error.offset.value_or(0)}});
}

void EncodeFileHeader(const FileHeader& header, ByteWriter& out) {
  std::array<uint64_t, kFeatureBits / 64> bitmap{};
  for (const Feature feature : header.features) {
    bitmap[Raw(feature) / 64] |= uint64_t{1} << Raw(feature) % 64;
  }
  for (const uint64_t word :
       {kPerfMagic, kFileHeaderSize, header.attr_entry_size, header.attrs.offset, header.attrs.size,
        header.data.offset, header.data.size}) {
    out.Write(word);
  }
  out.WriteZeros(sizeof(FileSection));
  for (const uint64_t word : bitmap) out.Write(word);
}

}  // namespace perfrig
