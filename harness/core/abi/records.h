// The records that a kernel writes. Text and arrays are views, as in a Sample.
#pragma once

#include <variant>

#include "harness/core/abi/sample.h"

namespace perfrig {

struct MmapRecord {
  static constexpr RecordType kType = RecordType::kMmap;
  Pid pid{};
  Tid tid{};
  Address start{};
  uint64_t size = 0;
  FileOffset offset{};
  std::string_view path;
  bool operator==(const MmapRecord&) const = default;
};

struct Mmap2Record {
  static constexpr RecordType kType = RecordType::kMmap2;
  static constexpr size_t kLongestBuildId = 20;
  Pid pid{};
  Tid tid{};
  Address start{};
  uint64_t size = 0;
  FileOffset offset{};
  // The file's identity: these four, or with MiscBit::kMmapBuildId the build id.
  uint32_t device_major = 0;
  uint32_t device_minor = 0;
  uint64_t inode = 0;
  uint64_t inode_generation = 0;
  Blob build_id;
  uint32_t protection = 0;
  uint32_t flags = 0;
  std::string_view path;
  bool operator==(const Mmap2Record&) const = default;
};

struct LostRecord {
  static constexpr RecordType kType = RecordType::kLost;
  EventId id{};
  uint64_t lost = 0;
  bool operator==(const LostRecord&) const = default;
};

struct CommRecord {
  static constexpr RecordType kType = RecordType::kComm;
  Pid pid{};
  Tid tid{};
  std::string_view comm;
  bool operator==(const CommRecord&) const = default;
};

template <RecordType Type>
struct TaskRecord {
  static constexpr RecordType kType = Type;
  Pid pid{};
  Pid parent_pid{};
  Tid tid{};
  Tid parent_tid{};
  uint64_t time = 0;
  bool operator==(const TaskRecord&) const = default;
};
using ForkRecord = TaskRecord<RecordType::kFork>;
using ExitRecord = TaskRecord<RecordType::kExit>;

template <RecordType Type>
struct ThrottlingRecord {
  static constexpr RecordType kType = Type;
  uint64_t time = 0;
  EventId id{};
  EventId stream_id{};
  bool operator==(const ThrottlingRecord&) const = default;
};
using ThrottleRecord = ThrottlingRecord<RecordType::kThrottle>;
using UnthrottleRecord = ThrottlingRecord<RecordType::kUnthrottle>;

struct ReadRecord {
  static constexpr RecordType kType = RecordType::kRead;
  Pid pid{};
  Tid tid{};
  CounterReading reading;
  bool operator==(const ReadRecord&) const = default;
};

struct AuxRecord {
  static constexpr RecordType kType = RecordType::kAux;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t flags = 0;
  bool operator==(const AuxRecord&) const = default;
};

struct ItraceStartRecord {
  static constexpr RecordType kType = RecordType::kItraceStart;
  Pid pid{};
  Tid tid{};
  bool operator==(const ItraceStartRecord&) const = default;
};

struct LostSamplesRecord {
  static constexpr RecordType kType = RecordType::kLostSamples;
  uint64_t lost = 0;
  bool operator==(const LostSamplesRecord&) const = default;
};

// The direction is in misc.
struct SwitchRecord {
  static constexpr RecordType kType = RecordType::kSwitch;
  bool operator==(const SwitchRecord&) const = default;
};

struct SwitchCpuWideRecord {
  static constexpr RecordType kType = RecordType::kSwitchCpuWide;
  // The next task when switching out, and the previous one when switching in.
  Pid other_pid{};
  Tid other_tid{};
  bool operator==(const SwitchCpuWideRecord&) const = default;
};

struct NamespaceLink {
  uint64_t device = 0;
  uint64_t inode = 0;
  bool operator==(const NamespaceLink&) const = default;
};

struct NamespacesRecord {
  static constexpr RecordType kType = RecordType::kNamespaces;
  Pid pid{};
  Tid tid{};
  std::vector<NamespaceLink> links;  // net, uts, ipc, pid, user, mnt, cgroup.
  bool operator==(const NamespacesRecord&) const = default;
};

struct KsymbolRecord {
  static constexpr RecordType kType = RecordType::kKsymbol;
  static constexpr uint16_t kBpf = 1;
  static constexpr uint16_t kOutOfLine = 2;
  static constexpr uint16_t kUnregister = 1;
  Address start{};
  uint32_t size = 0;
  uint16_t kind = 0;
  uint16_t flags = 0;
  std::string_view name;
  bool operator==(const KsymbolRecord&) const = default;
};

struct BpfEventRecord {
  static constexpr RecordType kType = RecordType::kBpfEvent;
  static constexpr uint16_t kLoad = 1;
  static constexpr uint16_t kUnload = 2;
  uint16_t kind = 0;
  uint16_t flags = 0;
  uint32_t program_id = 0;
  Blob tag;  // Eight bytes.
  bool operator==(const BpfEventRecord&) const = default;
};

struct CgroupRecord {
  static constexpr RecordType kType = RecordType::kCgroup;
  uint64_t id = 0;
  std::string_view path;
  bool operator==(const CgroupRecord&) const = default;
};

struct TextPokeRecord {
  static constexpr RecordType kType = RecordType::kTextPoke;
  Address address{};
  Blob old_bytes;
  Blob new_bytes;
  bool operator==(const TextPokeRecord&) const = default;
};

struct AuxOutputHwIdRecord {
  static constexpr RecordType kType = RecordType::kAuxOutputHwId;
  uint64_t hardware_id = 0;
  bool operator==(const AuxOutputHwIdRecord&) const = default;
};

// The user half of every earlier callchain that ended in the same cookie.
struct CallchainDeferredRecord {
  static constexpr RecordType kType = RecordType::kCallchainDeferred;
  uint64_t cookie = 0;
  Words callchain;
  bool operator==(const CallchainDeferredRecord&) const = default;
};

using RecordBody =
    std::variant<MmapRecord, LostRecord, CommRecord, ExitRecord, ThrottleRecord, UnthrottleRecord,
                 ForkRecord, ReadRecord, Sample, Mmap2Record, AuxRecord, ItraceStartRecord,
                 LostSamplesRecord, SwitchRecord, SwitchCpuWideRecord, NamespacesRecord,
                 KsymbolRecord, BpfEventRecord, CgroupRecord, TextPokeRecord, AuxOutputHwIdRecord,
                 CallchainDeferredRecord>;

// Who, when and where: the trailer of every record but a sample, under attr.sample_id_all.
struct SampleId {
  Pid pid = Pid::kNone;
  Tid tid = Tid::kNone;
  uint64_t time = 0;
  EventId id{};
  EventId stream_id{};
  Cpu cpu = Cpu::kNone;
  EventId identifier{};
  bool operator==(const SampleId&) const = default;
};

struct Record {
  // The alternatives of RecordBody stand in the order of their type numbers.
  RecordType type() const { return static_cast<RecordType>(body.index() + 1); }

  // The body if it is a T, or else null.
  template <typename T>
  const T* As() const {
    return std::get_if<T>(&body);
  }

  bool operator==(const Record&) const = default;

  Misc misc;
  RecordBody body;
  SampleId sample_id;
};

// Whether DecodeRecord() knows the type.
constexpr bool IsDecodable(RecordType type) {
  return Raw(type) >= 1 && Raw(type) <= std::variant_size_v<RecordBody>;
}

// `layout` is that of the event that wrote the record.
Result<Record> DecodeRecord(const SampleLayout& layout, const RecordView& view);

// Appends the whole record. One that outgrows the 16-bit size field is an error, and adds nothing.
Result<void> EncodeRecord(const SampleLayout& layout, const Record& record, ByteWriter& out);

}  // namespace perfrig
