// Header features: what a recording says of its machine and of itself, apart from its records.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/abi/record_view.h"
#include "harness/core/perfdata/event.h"

namespace perfrig {

enum class Feature : uint8_t {
  kTracingData = 1,
  kBuildId,
  kHostname,
  kOsRelease,
  kVersion,
  kArch,
  kNrCpus,
  kCpuDesc,
  kCpuId,
  kTotalMem,
  kCmdline,
  kEventDesc,
  kCpuTopology,
  kNumaTopology,
  kBranchStack,
  kPmuMappings,
  kGroupDesc,
  kAuxtrace,
  kStat,
  kCache,
  kSampleTime,
  kMemTopology,
  kClockId,
  kDirFormat,
  kBpfProgInfo,
  kBpfBtf,
  kCompressed,
  kCpuPmuCaps,
  kClockData,
  kHybridTopology,
  kPmuCaps,
  kCpuDomainInfo,
  kElfMachine,
  kCacheLineSize,
  kMemoryRanges,
};

// As perf prints it, such as "CPU_TOPOLOGY". Empty for a feature that we do not know.
std::string_view FeatureName(Feature feature);

// A row of the build-id table. It has the form of a record, and in a pipe it is one.
struct BuildIdEntry {
  static constexpr RecordType kType = RecordType::kHeaderBuildId;
  CpuMode mode = CpuMode::kUser;
  Pid machine = Pid::kNone;  // A guest's process, or kNone for the host.
  std::string build_id;      // Bytes, not hex. Before perf 5.11, short ids were padded to 20.
  std::string path;
  bool operator==(const BuildIdEntry&) const = default;
};

struct CpuCounts {
  uint32_t available = 0;
  uint32_t online = 0;
  bool operator==(const CpuCounts&) const = default;
};

struct EventDescription {
  Attr attr;
  std::string name;
  std::vector<EventId> ids;
  bool operator==(const EventDescription&) const = default;
};

struct CpuTopology {
  struct Place {
    int32_t core = 0;
    int32_t socket = 0;
    int32_t die = 0;
    bool operator==(const Place&) const = default;
  };
  // Lists of sibling CPUs, such as "0-3,8".
  std::vector<std::string> sockets;
  std::vector<std::string> threads;
  std::vector<std::string> dies;
  std::vector<Place> cpus;  // One for each available CPU, or none in an old recording.
  bool operator==(const CpuTopology&) const = default;
};

struct NumaNode {
  uint32_t node = 0;
  uint64_t total_kb = 0;
  uint64_t free_kb = 0;
  std::string cpus;
  bool operator==(const NumaNode&) const = default;
};

struct PmuMapping {
  EventType type{};
  std::string name;
  bool operator==(const PmuMapping&) const = default;
};

struct EventGroup {
  std::string name = "{anon_group}";
  uint32_t leader = 0;   // An index among the events. The other members follow it.
  uint32_t members = 0;  // The leader counts.
  bool operator==(const EventGroup&) const = default;
};

struct FileSection {
  uint64_t offset = 0;
  uint64_t size = 0;
  bool operator==(const FileSection&) const = default;
};

struct CpuCache {
  uint32_t level = 0;
  uint32_t line_size = 0;
  uint32_t sets = 0;
  uint32_t ways = 0;
  std::string type;
  std::string size;
  std::string cpus;
  bool operator==(const CpuCache&) const = default;
};

struct SampleTimes {
  uint64_t first = 0;
  uint64_t last = 0;
  bool operator==(const SampleTimes&) const = default;
};

struct MemoryTopology {
  struct Node {
    uint64_t node = 0;
    uint64_t blocks = 0;           // The length of the bitmap, in bits.
    std::vector<uint64_t> bitmap;  // Which blocks of physical memory are this node's.
    bool operator==(const Node&) const = default;
  };
  uint64_t block_size = 0;
  std::vector<Node> nodes;
  bool operator==(const MemoryTopology&) const = default;
};

struct CompressionInfo {
  static constexpr uint32_t kZstd = 1;
  uint32_t version = 0;
  uint32_t type = kZstd;
  uint32_t level = 1;
  uint32_t ratio = 0;
  uint32_t buffer_size = 0;  // perf expands each compressed record into this many bytes.
  bool operator==(const CompressionInfo&) const = default;
};

// One instant on the recording's clock and on the wall clock.
struct ClockData {
  uint32_t clock = 0;
  uint64_t wall_ns = 0;
  uint64_t clock_ns = 0;
  bool operator==(const ClockData&) const = default;
};

struct NamedText {
  std::string name;
  std::string value;
  bool operator==(const NamedText&) const = default;
};

struct PmuCapabilities {
  std::string pmu;
  std::vector<NamedText> capabilities;
  bool operator==(const PmuCapabilities&) const = default;
};

struct ElfMachine {
  uint32_t machine = 0;
  uint32_t flags = 0;
  bool operator==(const ElfMachine&) const = default;
};

// A feature that is absent has no value, or is an empty list.
struct Features {
  std::optional<std::string> tracing_data;  // See tracing_data.h.
  std::vector<BuildIdEntry> build_ids;
  std::optional<std::string> hostname;
  std::optional<std::string> os_release;
  std::optional<std::string> perf_version;
  std::optional<std::string> arch;
  std::optional<CpuCounts> cpus;
  std::optional<std::string> cpu_description;
  std::optional<std::string> cpu_id;
  std::optional<uint64_t> total_memory_kb;
  std::vector<std::string> command_line;
  std::vector<EventDescription> event_descriptions;  // A writer makes these of its events.
  std::optional<CpuTopology> cpu_topology;
  std::vector<NumaNode> numa_nodes;
  bool branch_stack = false;
  std::vector<PmuMapping> pmus;
  std::vector<EventGroup> groups;
  std::vector<FileSection> aux_index;  // Where the AUXTRACE records are.
  bool stat = false;                   // Written by `perf stat record`.
  std::vector<CpuCache> caches;
  std::optional<SampleTimes> sample_times;
  std::optional<MemoryTopology> memory_topology;
  std::optional<uint64_t> clock_resolution_ns;
  std::optional<uint64_t> directory_version;
  std::optional<CompressionInfo> compression;  // A writer that compresses sets this.
  std::vector<NamedText> cpu_capabilities;
  std::optional<ClockData> clock_data;
  std::vector<NamedText> hybrid_cpus;  // Each PMU, and its list of CPUs.
  std::vector<PmuCapabilities> pmu_capabilities;
  std::optional<ElfMachine> elf_machine;
  std::optional<uint32_t> cache_line_size;
  // Every other feature, as it is stored: BPF programs, other tools' features, and future ones.
  std::map<Feature, std::string> opaque;

  bool operator==(const Features&) const = default;
};

// Sets the one feature from its stored form. On an error it is absent, but for the whole rows of a
// build-id table.
Result<void> DecodeFeature(Feature feature, Bytes bytes, ByteOrder order, Features& features);

// The stored form of each feature that is present.
std::map<Feature, std::string> EncodeFeatures(const Features& features, ByteOrder order);

}  // namespace perfrig
