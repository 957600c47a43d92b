#include "harness/core/analysis/header_text.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <ctime>

#include "harness/core/analysis/text_sink.h"
#include "harness/core/events/attr_text.h"
#include "harness/core/events/cpu_list.h"

namespace perfrig {
namespace {

constexpr uint64_t kSecond = 1'000'000'000;

std::string LocalTime(time_t seconds, const char* format) {
  std::array<char, 64> text{};
  tm parts{};
  if (localtime_r(&seconds, &parts) == nullptr) return "<error>";
  return {text.data(), strftime(text.data(), text.size(), format, &parts)};
}

std::string Microseconds(uint64_t time) {
  return fmt::format("{}.{:06}", time / kSecond, time % kSecond / 1000);
}

std::string_view ClockName(uint32_t clock) {
  static constexpr std::pair<uint32_t, std::string_view> kNames[] = {
      {CLOCK_REALTIME, "realtime"},
      {CLOCK_MONOTONIC, "monotonic"},
      {CLOCK_TAI, "tai"},
      {CLOCK_BOOTTIME, "boottime"},
      {CLOCK_MONOTONIC_RAW, "monotonic_raw"}};
  for (const auto& [number, name] : kNames) {
    if (number == clock) return name;
  }
  return "(not found)";
}

class HeaderPrinter {
 public:
  explicit HeaderPrinter(const Metadata& metadata) : metadata_(metadata), f_(metadata.features) {}

  std::string Take() { return std::exchange(text_, {}); }

  template <typename... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += "# " + fmt::vformat(format, fmt::make_format_args(args...)) + '\n';
  }

  void Print(Feature feature) {
    using enum Feature;
    // clang-format off
    switch (feature) {
      case kHostname: return Value("hostname", f_.hostname);
      case kOsRelease: return Value("os release", f_.os_release);
      case kVersion: return Value("perf version", f_.perf_version);
      case kArch: return Value("arch", f_.arch);
      case kNrCpus: return Cpus();
      case kCpuDesc: return Value("cpudesc", f_.cpu_description);
      case kCpuId: return Value("cpuid", f_.cpu_id);
      case kTotalMem: return Value("total memory", f_.total_memory_kb, " kB");
      case kCmdline: return CommandLine();
      case kEventDesc: return Events();
      case kCpuTopology: return Topology();
      case kNumaTopology: return Nodes();
      case kBranchStack: return Line("contains samples with branch stack");
      case kPmuMappings: return Pmus();
      case kGroupDesc: return Groups();
      case kAuxtrace: return Line("contains AUX area data (e.g. instruction trace)");
      case kStat: return Line("contains stat data");
      case kCache: return Caches();
      case kSampleTime: return Times();
      case kMemTopology: return Memory();
      case kClockId: return Line("clockid frequency: {} MHz", f_.clock_resolution_ns.value_or(0) * 1000);
      case kDirFormat: return Value("directory data version", f_.directory_version);
      case kCompressed: return Compression();
      case kCpuPmuCaps: return Capabilities("cpu", f_.cpu_capabilities);
      case kClockData: return Clock();
      case kHybridTopology: return Hybrid();
      case kPmuCaps: return PmuCapabilities();
      case kElfMachine: return Machine();
      case kCacheLineSize: return Line("cacheline size: {}", f_.cache_line_size.value_or(0));
      default: return Opaque(feature);
    }
    // clang-format on
  }

 private:
  void Value(std::string_view label, const auto& value, std::string_view unit = {}) {
    if (value) Line("{} : {}{}", label, *value, unit);
  }

  void Cpus() {
    if (!f_.cpus) return;
    Line("nrcpus online : {}", f_.cpus->online);
    Line("nrcpus avail : {}", f_.cpus->available);
  }

  void CommandLine() {
    std::string words;
    for (const std::string& word : f_.command_line) {
      words += absl::StrReplaceAll(word, {{"'", "\\'"}}) + ' ';
    }
    Line("cmdline : {}", words);
  }

  std::string TypeName(EventType type) const {
    if (type == EventType::kHardware) return "PERF_TYPE_HARDWARE";
    if (type == EventType::kCache) return "PERF_TYPE_HW_CACHE";
    for (const PmuMapping& pmu : f_.pmus) {
      if (pmu.type == type) return pmu.name;
    }
    constexpr std::string_view kFixed[] = {"", "software",      "tracepoint",
                                           "", "PERF_TYPE_RAW", "breakpoint"};
    return std::string(Raw(type) < std::size(kFixed) ? kFixed[Raw(type)] : "");
  }

  void Events() {
    for (const EventDescription& event : f_.event_descriptions) {
      std::string text;
      for (const EventId id : event.ids) text += fmt::format("{} {}", text.empty() ? "" : ",", id);
      if (!text.empty()) text = fmt::format(", id = {{{} }}", text);
      for (const AttrField& field : AttrFields(event.attr)) {
        const bool always = field.name == "type" || field.name == "config";
        if (!always && field.value == 0) continue;
        text += fmt::format(", {} = {}", field.label, field.text);
        if (!always) continue;
        const std::string symbol =
            field.name == "type" ? TypeName(event.attr.type) : ConfigSymbol(event.attr);
        if (!symbol.empty()) text += fmt::format(" ({})", symbol);
      }
      Line("event : name = {}, {}", event.name, text);
    }
  }

  void Topology() {
    const CpuTopology topology = f_.cpu_topology.value_or(CpuTopology());
    for (const std::string& cpus : topology.sockets) Line("sibling sockets : {}", cpus);
    for (const std::string& cpus : topology.dies) Line("sibling dies    : {}", cpus);
    for (const std::string& cpus : topology.threads) Line("sibling threads : {}", cpus);
    if (topology.cpus.empty()) Line("Core ID and Socket ID information is not available");
    for (size_t cpu = 0; cpu < topology.cpus.size(); ++cpu) {
      const CpuTopology::Place& place = topology.cpus[cpu];
      Line("CPU {}: Core ID {}, {}Socket ID {}", cpu, place.core,
           topology.dies.empty() ? "" : fmt::format("Die ID {}, ", place.die), place.socket);
    }
  }

  void Nodes() {
    for (const NumaNode& node : f_.numa_nodes) {
      Line("node{} meminfo  : total = {} kB, free = {} kB", node.node, node.total_kb, node.free_kb);
      Line("node{} cpu list : {}", node.node, node.cpus);
    }
  }

  void Pmus() {
    Line("pmu mappings: {}",
         f_.pmus.empty()
             ? "not available"
             : absl::StrJoin(f_.pmus, ", ", [](std::string* out, const PmuMapping& pmu) {
                 *out += fmt::format("{} = {}", pmu.name, Raw(pmu.type));
               }));
  }

  void Groups() {
    size_t next = 0;
    for (const EventGroup& group : f_.groups) {
      const size_t end = std::min(size_t{group.leader} + group.members, metadata_.events.size());
      if (group.leader < next || end < size_t{group.leader} + 2) continue;
      std::vector<std::string> names;
      for (next = group.leader; next < end; ++next) names.push_back(metadata_.events[next].name);
      Line("group: {}{{{}}}", group.name == EventGroup().name ? "" : group.name,
           absl::StrJoin(names, ","));
    }
  }

  void Caches() {
    Line("CPU cache info:");
    for (const CpuCache& cache : f_.caches) {
      Line(" L{} {:<15} {:>8} [{}]", cache.level, cache.type, cache.size, cache.cpus);
    }
  }

  void Times() {
    if (!f_.sample_times) return;
    const auto [first, last] = *f_.sample_times;
    Line("time of first sample : {}", Microseconds(first));
    Line("time of last sample : {}", Microseconds(last));
    Line("sample duration : {:10.3f} ms", static_cast<double>(last - first) / 1e6);
  }

  void Memory() {
    if (!f_.memory_topology) return;
    const MemoryTopology& memory = *f_.memory_topology;
    Line("memory nodes (nr {}, block size {:#x}):", memory.nodes.size(), memory.block_size);
    for (const MemoryTopology::Node& node : memory.nodes) {
      CpuList blocks;  // Not CPUs, but listed in the same way.
      const uint64_t count =
          std::min({node.blocks, uint64_t{64} * node.bitmap.size(), uint64_t{INT32_MAX}});
      for (int block = 0; block < static_cast<int>(count); ++block) {
        if ((node.bitmap[block / 64] >> block % 64 & 1) != 0) blocks.push_back(Cpu{block});
      }
      Line(" {:3} [{}]: {}", node.node, SizeText(blocks.size() * memory.block_size),
           FormatCpuList(blocks));
    }
  }

  void Compression() {
    if (!f_.compression) return;
    const CompressionInfo& info = *f_.compression;
    Line("compressed : {}, level = {}, ratio = {}",
         info.type == CompressionInfo::kZstd ? "Zstd" : "Unknown", info.level, info.ratio);
  }

  void Capabilities(std::string_view pmu, const std::vector<NamedText>& capabilities) {
    Line("{} pmu capabilities: {}", pmu,
         capabilities.empty()
             ? "not available"
             : absl::StrJoin(capabilities, ", ", [](std::string* out, const NamedText& pair) {
                 *out += pair.name + '=' + pair.value;
               }));
  }

  void PmuCapabilities() {
    for (const auto& pmu : f_.pmu_capabilities) Capabilities(pmu.pmu, pmu.capabilities);
  }

  void Clock() {
    if (!f_.clock_data) return;
    const auto [clock, wall, time] = *f_.clock_data;
    Line("clockid: {} ({})", ClockName(clock), clock);
    Line("reference time: {}.{:06} = {} (TOD) = {}.{:09} ({})",
         LocalTime(static_cast<time_t>(wall / kSecond), "%F %T"), wall % kSecond / 1000,
         Microseconds(wall), time / kSecond, time % kSecond, ClockName(clock));
  }

  void Hybrid() {
    Line("hybrid cpu system:");
    for (const NamedText& pmu : f_.hybrid_cpus) Line("{} cpu list : {}", pmu.name, pmu.value);
  }

  void Machine() {
    if (!f_.elf_machine) return;
    Line("e_machine : {}", f_.elf_machine->machine);
    Line("  e_flags : {}", f_.elf_machine->flags);
  }

  void Opaque(Feature feature) {
    if (!FeatureName(feature).empty()) return;
    Line("unknown feature {} : {} bytes", Raw(feature),
         metadata_.feature_sections.at(feature).size);
  }

  const Metadata& metadata_;
  const Features& f_;
  std::string text_;
};

bool IsLong(Feature feature) {
  using enum Feature;
  return feature == kCpuTopology || feature == kNumaTopology || feature == kCache ||
         feature == kMemTopology || feature == kHybridTopology;
}

}  // namespace

std::string HeaderText(const Metadata& metadata, bool everything) {
  constexpr std::string_view kRule = "========";
  const bool pipe = metadata.container == Container::kPipe;
  HeaderPrinter out(metadata);
  out.Line(kRule);
  out.Line("captured on    : {}", LocalTime(metadata.modified, "%a %b %e %T %Y"));
  out.Line("header version : {}", metadata.has_first_magic ? 0 : 1);
  out.Line("data offset    : {}", metadata.data.offset);
  out.Line("data size      : {}", metadata.data.size);
  out.Line("feat offset    : {}", metadata.data.offset + metadata.data.size);
  const std::string start = out.Take();
  for (const auto& [feature, section] : metadata.feature_sections) {
    if (everything || !IsLong(feature)) {
      out.Print(feature);
    } else {
      out.Line("{} info available, use -I to display", FeatureName(feature));
    }
  }
  const std::string end = fmt::format("# {}\n#\n", kRule);
  // perf prints a pipe's features as their records arrive, after the header.
  if (pipe) return start + end + out.Take();
  std::string missing;
  for (uint8_t number = 1; number <= Raw(Feature::kPmuCaps); ++number) {
    const Feature feature{number};
    if (!metadata.feature_sections.contains(feature))
      missing += fmt::format("{} ", FeatureName(feature));
  }
  out.Line("missing features: {}", missing);
  return start + out.Take() + end;
}

}  // namespace perfrig
