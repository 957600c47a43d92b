#include "harness/core/perfdata/features.h"

#include "harness/core/abi/framing.h"
#include "harness/core/perfdata/stored_fields.h"
#include "harness/core/perfdata/tool_records.h"

namespace perfrig {
namespace {

using stored::List;
using stored::Text;
using stored::TextList;

constexpr std::string_view kFeatureNames[] = {"",
                                              "TRACING_DATA",
                                              "BUILD_ID",
                                              "HOSTNAME",
                                              "OSRELEASE",
                                              "VERSION",
                                              "ARCH",
                                              "NRCPUS",
                                              "CPUDESC",
                                              "CPUID",
                                              "TOTAL_MEM",
                                              "CMDLINE",
                                              "EVENT_DESC",
                                              "CPU_TOPOLOGY",
                                              "NUMA_TOPOLOGY",
                                              "BRANCH_STACK",
                                              "PMU_MAPPINGS",
                                              "GROUP_DESC",
                                              "AUXTRACE",
                                              "STAT",
                                              "CACHE",
                                              "SAMPLE_TIME",
                                              "MEM_TOPOLOGY",
                                              "CLOCKID",
                                              "DIR_FORMAT",
                                              "BPF_PROG_INFO",
                                              "BPF_BTF",
                                              "COMPRESSED",
                                              "CPU_PMU_CAPS",
                                              "CLOCK_DATA",
                                              "HYBRID_TOPOLOGY",
                                              "PMU_CAPS",
                                              "CPU_DOMAIN_INFO",
                                              "E_MACHINE",
                                              "CLN_SIZE",
                                              "MEMORY_RANGES"};

// Calls `visit(feature, member)` for each feature that has a plain layout.
void ForEachFeature(auto& f, auto visit) {
  using enum Feature;
  visit(kHostname, f.hostname);
  visit(kOsRelease, f.os_release);
  visit(kVersion, f.perf_version);
  visit(kArch, f.arch);
  visit(kNrCpus, f.cpus);
  visit(kCpuDesc, f.cpu_description);
  visit(kCpuId, f.cpu_id);
  visit(kTotalMem, f.total_memory_kb);
  visit(kCmdline, f.command_line);
  visit(kEventDesc, f.event_descriptions);
  visit(kCpuTopology, f.cpu_topology);
  visit(kNumaTopology, f.numa_nodes);
  visit(kBranchStack, f.branch_stack);
  visit(kPmuMappings, f.pmus);
  visit(kGroupDesc, f.groups);
  visit(kAuxtrace, f.aux_index);
  visit(kStat, f.stat);
  visit(kCache, f.caches);
  visit(kSampleTime, f.sample_times);
  visit(kMemTopology, f.memory_topology);
  visit(kClockId, f.clock_resolution_ns);
  visit(kDirFormat, f.directory_version);
  visit(kCompressed, f.compression);
  visit(kCpuPmuCaps, f.cpu_capabilities);
  visit(kClockData, f.clock_data);
  visit(kHybridTopology, f.hybrid_cpus);
  visit(kPmuCaps, f.pmu_capabilities);
  visit(kElfMachine, f.elf_machine);
  visit(kCacheLineSize, f.cache_line_size);
}

void AttrField(WireReader& io, Attr& attr, uint32_t size) {
  const Result<Attr> decoded = DecodeAttr(io.cursor().ReadBytes(size), io.cursor().order());
  if (!decoded) io.cursor().Require(UINT64_MAX);
  attr = decoded.value_or(Attr());
}

template <typename Io>
struct Layouts {
  void operator()(OneOf<bool> auto& present) {
    if constexpr (Io::kReads) present = true;
  }
  void operator()(OneOf<uint32_t, uint64_t> auto& number) { io(number); }
  void operator()(OneOf<std::string> auto& text) { Text(io, text); }
  void operator()(OneOf<std::vector<std::string>> auto& texts) { TextList(io, texts); }
  void operator()(OneOf<CpuCounts> auto& f) { io(f.available, f.online); }
  void operator()(OneOf<std::vector<EventDescription>> auto& events) {
    const uint64_t count = io.template Length<uint32_t>(events.size());
    const uint32_t attr_size =
        io.template Length<uint32_t>(events.empty() ? 0 : events[0].attr.size);
    io.Resize(events, count, kSmallestAttrSize);
    for (auto& event : events) {
      if constexpr (Io::kReads) {
        AttrField(io, event.attr, attr_size);
      } else {
        EncodeAttr(event.attr, *out);
      }
      const uint64_t ids = io.template Length<uint32_t>(event.ids.size());
      Text(io, event.name);
      io.Resize(event.ids, ids, sizeof(EventId));
      for (auto& id : event.ids) io(id);
    }
  }
  // Three generations: the lists, then each CPU's core and socket, then the dies.
  void operator()(OneOf<CpuTopology> auto& f) {
    TextList(io, f.sockets);
    TextList(io, f.threads);
    if (!HasMoreOf(f.cpus, 2 * sizeof(uint32_t) * cpu_count)) return;
    io.Resize(f.cpus, cpu_count, 2 * sizeof(uint32_t));
    for (auto& cpu : f.cpus) io(cpu.core, cpu.socket);
    if (!HasMoreOf(f.dies, sizeof(uint64_t))) return;
    TextList(io, f.dies);
    for (auto& cpu : f.cpus) io(cpu.die);
  }
  void operator()(OneOf<std::vector<NumaNode>> auto& nodes) {
    List<uint32_t>(io, nodes, 24, [&](auto& node) {
      io(node.node, node.total_kb, node.free_kb);
      Text(io, node.cpus);
    });
  }
  void operator()(OneOf<std::vector<PmuMapping>> auto& pmus) {
    List<uint32_t>(io, pmus, 8, [&](auto& pmu) {
      io(pmu.type);
      Text(io, pmu.name);
    });
  }
  void operator()(OneOf<std::vector<EventGroup>> auto& groups) {
    List<uint32_t>(io, groups, 12, [&](auto& group) {
      Text(io, group.name);
      io(group.leader, group.members);
    });
  }
  void operator()(OneOf<std::vector<FileSection>> auto& sections) {
    List<uint64_t>(io, sections, 16, [&](auto& section) { io(section.offset, section.size); });
  }
  void operator()(OneOf<std::vector<CpuCache>> auto& caches) {
    io.template Length<uint32_t>(kVersion);
    List<uint32_t>(io, caches, 28, [&](auto& cache) {
      io(cache.level, cache.line_size, cache.sets, cache.ways);
      for (auto* text : {&cache.type, &cache.size, &cache.cpus}) Text(io, *text);
    });
  }
  void operator()(OneOf<SampleTimes> auto& f) { io(f.first, f.last); }
  void operator()(OneOf<MemoryTopology> auto& f) {
    io.template Length<uint64_t>(kVersion);
    io(f.block_size);
    List<uint64_t>(io, f.nodes, 24, [&](auto& node) {
      io(node.node, node.blocks);
      const uint64_t bits = io.template Length<uint64_t>(node.blocks);
      io.Resize(node.bitmap, bits / 64 + (bits % 64 != 0 ? 1 : 0), sizeof(uint64_t));
      for (auto& word : node.bitmap) io(word);
    });
  }
  void operator()(OneOf<CompressionInfo> auto& f) {
    io(f.version, f.type, f.level, f.ratio, f.buffer_size);
  }
  void operator()(OneOf<std::vector<NamedText>> auto& pairs) {
    List<uint32_t>(io, pairs, 8, [&](auto& pair) {
      Text(io, pair.name);
      Text(io, pair.value);
    });
  }
  void operator()(OneOf<ClockData> auto& f) {
    io.template Length<uint32_t>(kVersion);
    io(f.clock, f.wall_ns, f.clock_ns);
  }
  void operator()(OneOf<std::vector<PmuCapabilities>> auto& pmus) {
    List<uint32_t>(io, pmus, 8, [&](auto& pmu) {
      (*this)(pmu.capabilities);
      Text(io, pmu.pmu);
    });
  }
  void operator()(OneOf<ElfMachine> auto& f) { io(f.machine, f.flags); }

  // A pipe pads a feature to a word, so a few bytes after its end mean nothing.
  bool HasMoreOf(auto& elements, size_t least_size) {
    if constexpr (Io::kReads) {
      return io.cursor().remaining() >= std::max(least_size, sizeof(uint64_t));
    }
    return !elements.empty();
  }

  static constexpr uint32_t kVersion = 1;
  Io& io;
  uint64_t cpu_count = 0;
  ByteWriter* out = nullptr;
};

// The value of a member of Features, made present.
template <typename T>
T& Emplace(std::optional<T>& member) {
  return member.emplace();
}
template <typename T>
T& Emplace(T& member) {
  return member = T();
}

// The value of a member of Features, or null if it is absent.
template <typename T>
const T* Present(const std::optional<T>& member) {
  return member ? &*member : nullptr;
}
template <typename T>
const T* Present(const T& member) {
  return member != T() ? &member : nullptr;
}

Result<void> DecodeBuildIds(Bytes table, ByteOrder order, std::vector<BuildIdEntry>& entries) {
  for (Bytes rest = table; !rest.empty();) {
    const size_t at = table.size() - rest.size();
    std::optional<RecordView> row = TakeRecord(rest, order);
    if (!row) {
      return FailAt(at, "a row has size {}, with {} bytes of the table left",
                    ClaimedSize(rest, order), rest.size());
    }
    row->type = BuildIdEntry::kType;  // perf leaves it zero.
    Result<ToolRecord> entry = DecodeToolRecord(*row);
    if (!entry) return FailAt(at, "{}", entry.error().message);
    const std::string& path = entries.emplace_back(std::get<BuildIdEntry>(std::move(*entry))).path;
    constexpr size_t kPathOffset = 28;
    if (kPathOffset + path.size() == row->body.size()) {
      return FailAt(at, "a row of {} bytes ends inside its path", RecordSize(*row));
    }
  }
  return {};
}

}  // namespace

std::string_view FeatureName(Feature feature) {
  return Raw(feature) < std::size(kFeatureNames) ? kFeatureNames[Raw(feature)] : "";
}

Result<void> DecodeFeature(Feature feature, Bytes bytes, ByteOrder order, Features& features) {
  if (feature == Feature::kBuildId) return DecodeBuildIds(bytes, order, features.build_ids);
  if (feature == Feature::kTracingData) {
    features.tracing_data = AsText(bytes);
    return {};
  }
  WireReader io(bytes, order);
  Layouts<WireReader> layouts{io, features.cpus.value_or(CpuCounts()).available};
  bool known = false;
  ForEachFeature(features, [&]<typename Member>(Feature id, Member& member) {
    if (id != feature) return;
    known = true;
    layouts(Emplace(member));
    if (!io.cursor().ok()) member = Member();
  });
  if (!known) features.opaque[feature] = AsText(bytes);
  if (!io.cursor().ok()) return Fail("its {} bytes are too few for its fields", bytes.size());
  return {};
}

std::map<Feature, std::string> EncodeFeatures(const Features& features, ByteOrder order) {
  std::map<Feature, std::string> stored = features.opaque;
  ByteWriter out(order);
  WireWriter io(out);
  const auto store = [&](Feature id) { stored.emplace(id, AsText(out.Take())); };
  ForEachFeature(features, [&](Feature id, const auto& member) {
    if (const auto* value = Present(member)) {
      Layouts<WireWriter>{io, 0, &out}(*value);
      store(id);
    }
  });
  for (const BuildIdEntry& entry : features.build_ids) {
    const size_t start = out.size();
    // A path too long for a row cannot be opened either.
    if (EncodeToolRecord(entry, out)) out.Overwrite(start, RecordType{});
  }
  if (!features.build_ids.empty()) store(Feature::kBuildId);
  if (features.tracing_data) stored.emplace(Feature::kTracingData, *features.tracing_data);
  return stored;
}

}  // namespace perfrig
