// The records that a recording tool adds to the kernel's. They are rare, so they own their data.
#pragma once

#include <variant>

#include "harness/core/perfdata/features.h"

namespace perfrig {

// An event, in a pipe.
struct AttrRecord {
  static constexpr RecordType kType = RecordType::kHeaderAttr;
  Attr attr;
  std::vector<EventId> ids;
  bool operator==(const AttrRecord&) const = default;
};

// The name of a config, in a pipe from before perf 3.12.
struct EventTypeRecord {
  static constexpr RecordType kType = RecordType::kHeaderEventType;
  uint64_t config = 0;
  std::string name;
  bool operator==(const EventTypeRecord&) const = default;
};

// Followed by its payload, which the record's own size does not count.
struct TracingDataRecord {
  static constexpr RecordType kType = RecordType::kHeaderTracingData;
  uint32_t payload_size = 0;
  bool operator==(const TracingDataRecord&) const = default;
};

template <RecordType Type>
struct MarkerRecord {
  static constexpr RecordType kType = Type;
  bool operator==(const MarkerRecord&) const = default;
};
using FinishedRoundRecord = MarkerRecord<RecordType::kFinishedRound>;
using FinishedInitRecord = MarkerRecord<RecordType::kFinishedInit>;

struct IdIndexRecord {
  static constexpr RecordType kType = RecordType::kIdIndex;
  struct Row {
    EventId id{};
    uint64_t ring = 0;
    int64_t cpu = -1;
    int64_t tid = -1;
    bool operator==(const Row&) const = default;
  };
  std::vector<Row> rows;
  bool operator==(const IdIndexRecord&) const = default;
};

struct AuxtraceInfoRecord {
  static constexpr RecordType kType = RecordType::kAuxtraceInfo;
  uint32_t kind = 0;
  std::vector<uint64_t> words;
  bool operator==(const AuxtraceInfoRecord&) const = default;
};

// Followed by its payload, which the record's own size does not count.
struct AuxtraceRecord {
  static constexpr RecordType kType = RecordType::kAuxtrace;
  uint64_t payload_size = 0;
  uint64_t offset = 0;
  uint64_t reference = 0;
  uint32_t ring = 0;
  Tid tid = Tid::kNone;
  Cpu cpu = Cpu::kNone;
  bool operator==(const AuxtraceRecord&) const = default;
};

struct AuxtraceErrorRecord {
  static constexpr RecordType kType = RecordType::kAuxtraceError;
  uint32_t kind = 0;
  uint32_t code = 0;
  Cpu cpu = Cpu::kNone;
  Pid pid = Pid::kNone;
  Tid tid = Tid::kNone;
  Address ip{};
  uint64_t time = 0;
  std::string message;
  bool operator==(const AuxtraceErrorRecord&) const = default;
};

struct ThreadMapRecord {
  static constexpr RecordType kType = RecordType::kThreadMap;
  struct Row {
    int64_t tid = -1;
    std::string comm;
    bool operator==(const Row&) const = default;
  };
  std::vector<Row> threads;
  bool operator==(const ThreadMapRecord&) const = default;
};

// Read from any of its three encodings, and written as a list.
struct CpuMapRecord {
  static constexpr RecordType kType = RecordType::kCpuMap;
  std::vector<Cpu> cpus;
  bool operator==(const CpuMapRecord&) const = default;
};

struct StatConfigRecord {
  static constexpr RecordType kType = RecordType::kStatConfig;
  enum class Key : uint64_t { kAggregation, kInterval, kScale, kAggregationLevel };
  struct Row {
    Key key{};
    uint64_t value = 0;
    bool operator==(const Row&) const = default;
  };
  std::vector<Row> settings;
  bool operator==(const StatConfigRecord&) const = default;
};

struct StatRecord {
  static constexpr RecordType kType = RecordType::kStat;
  EventId id{};
  uint32_t cpu_index = 0;
  uint32_t thread_index = 0;
  uint64_t value = 0;
  uint64_t time_enabled = 0;
  uint64_t time_running = 0;
  bool operator==(const StatRecord&) const = default;
};

struct StatRoundRecord {
  static constexpr RecordType kType = RecordType::kStatRound;
  enum class Kind : uint64_t { kInterval, kFinal };
  Kind kind{};
  uint64_t time = 0;
  bool operator==(const StatRoundRecord&) const = default;
};

struct EventUpdateRecord {
  static constexpr RecordType kType = RecordType::kEventUpdate;
  enum class Kind : uint64_t { kUnit, kScale, kName, kCpus };
  Kind kind{};
  EventId id{};
  std::string text;  // The unit or the name.
  double scale = 0;
  std::vector<Cpu> cpus;
  bool operator==(const EventUpdateRecord&) const = default;
};

// How to turn the hardware's clock into perf's.
struct TimeConvRecord {
  static constexpr RecordType kType = RecordType::kTimeConv;
  uint64_t shift = 0;
  uint64_t multiplier = 0;
  uint64_t zero = 0;
  // Since perf 5.10.
  uint64_t cycles = 0;
  uint64_t mask = 0;
  uint8_t has_zero = 0;
  uint8_t is_short = 0;
  bool operator==(const TimeConvRecord&) const = default;
};

// A header feature, in a pipe.
struct FeatureRecord {
  static constexpr RecordType kType = RecordType::kHeaderFeature;
  uint64_t feature = 0;
  std::string stored;
  bool operator==(const FeatureRecord&) const = default;
};

struct BpfMetadataRecord {
  static constexpr RecordType kType = RecordType::kBpfMetadata;
  std::string program;
  std::vector<NamedText> entries;
  bool operator==(const BpfMetadataRecord&) const = default;
};

// The counters of /proc/schedstat, whose number and widths depend on `version`.
template <RecordType Type>
struct SchedstatRecord {
  static constexpr RecordType kType = Type;
  uint64_t time = 0;
  Cpu cpu = Cpu::kNone;
  uint16_t version = 0;
  uint16_t domain = 0;  // Only in a domain's record.
  std::string counters;
  bool operator==(const SchedstatRecord&) const = default;
};
using SchedstatCpuRecord = SchedstatRecord<RecordType::kSchedstatCpu>;
using SchedstatDomainRecord = SchedstatRecord<RecordType::kSchedstatDomain>;

// Every tool record but the compressed ones, which a reader expands and a writer makes.
using ToolRecord =
    std::variant<AttrRecord, EventTypeRecord, TracingDataRecord, BuildIdEntry, FinishedRoundRecord,
                 IdIndexRecord, AuxtraceInfoRecord, AuxtraceRecord, AuxtraceErrorRecord,
                 ThreadMapRecord, CpuMapRecord, StatConfigRecord, StatRecord, StatRoundRecord,
                 EventUpdateRecord, TimeConvRecord, FeatureRecord, FinishedInitRecord,
                 BpfMetadataRecord, SchedstatCpuRecord, SchedstatDomainRecord>;

// Whether DecodeToolRecord() knows the type.
bool IsToolRecord(RecordType type);

Result<ToolRecord> DecodeToolRecord(const RecordView& view);

// Appends the whole record. One that outgrows the 16-bit size field is an error, and adds nothing.
Result<void> EncodeToolRecord(const ToolRecord& record, ByteWriter& out);

}  // namespace perfrig
