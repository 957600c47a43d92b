#include "harness/core/events/event_names.h"

#include <strings.h>

#include <array>
#include <span>

namespace perfrig {
namespace {

// The preferred spelling comes first. Each table is indexed by the kernel's number.
using Spellings = std::array<std::string_view, 5>;

constexpr auto kHardware = std::to_array<Spellings>({
    {"cycles", "cpu-cycles"},
    {"instructions"},
    {"cache-references"},
    {"cache-misses"},
    {"branches", "branch-instructions"},
    {"branch-misses"},
    {"bus-cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend"},
    {"stalled-cycles-backend", "idle-cycles-backend"},
    {"ref-cycles"},
});

constexpr auto kSoftware = std::to_array<Spellings>({
    {"cpu-clock"},
    {"task-clock"},
    {"page-faults", "faults"},
    {"context-switches", "cs"},
    {"cpu-migrations", "migrations"},
    {"minor-faults"},
    {"major-faults"},
    {"alignment-faults"},
    {"emulation-faults"},
    {"dummy"},
    {"bpf-output"},
    {"cgroup-switches"},
});

constexpr auto kCaches = std::to_array<Spellings>({
    {"L1-dcache", "l1-d", "l1d", "L1-data"},
    {"L1-icache", "l1-i", "l1i", "L1-instruction"},
    {"LLC", "L2"},
    {"dTLB", "d-tlb", "Data-TLB"},
    {"iTLB", "i-tlb", "Instruction-TLB"},
    {"branch", "branches", "bpu", "btb", "bpc"},
    {"node"},
});

// The singular, then the plural.
constexpr auto kOperations = std::to_array<Spellings>({
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
});

constexpr auto kResults = std::to_array<Spellings>({
    {"refs", "Reference", "ops", "access"},
    {"misses", "miss"},
});

struct CacheEvent {
  static CacheEvent FromConfig(uint64_t config) {
    return {config & 0xff, config >> 8 & 0xff, config >> 16 & 0xff};
  }

  uint64_t config() const { return cache | operation << 8 | result << 16; }

  // Nothing stores to an instruction cache, and the iTLB and the branch unit are only read.
  bool possible() const {
    const std::string_view name = kCaches[cache][0];
    if (name == "iTLB" || name == "branch") return kOperations[operation][0] == "load";
    return name != "L1-icache" || kOperations[operation][0] != "store";
  }

  std::string Name() const {
    if (cache >= kCaches.size()) return "unknown-ext-hardware-cache-type";
    if (operation >= kOperations.size()) return "unknown-ext-hardware-cache-op";
    if (result >= kResults.size()) return "unknown-ext-hardware-cache-result";
    if (!possible()) return "invalid-cache";
    if (result == 0) return fmt::format("{}-{}", kCaches[cache][0], kOperations[operation][1]);
    return fmt::format("{}-{}-misses", kCaches[cache][0], kOperations[operation][0]);
  }

  uint64_t cache = 0;
  uint64_t operation = 0;
  uint64_t result = 0;
};

// If `text` starts with a spelling that ends at a hyphen or at the end, drops it and gives its row.
std::optional<uint64_t> TakeWord(std::string_view& text, std::span<const Spellings> table) {
  for (size_t row = 0; row < table.size(); ++row) {
    for (const std::string_view word : table[row]) {
      if (word.empty() || word.size() > text.size()) continue;
      if (strncasecmp(text.data(), word.data(), word.size()) != 0) continue;
      if (text.size() > word.size() && text[word.size()] != '-') continue;
      text.remove_prefix(word.size());
      return row;
    }
  }
  return std::nullopt;
}

std::optional<uint64_t> FindWord(std::string_view name, std::span<const Spellings> table) {
  const auto row = TakeWord(name, table);
  return name.empty() ? row : std::nullopt;
}

// The operation and the result may come in either order, and default to loads and accesses.
std::optional<CacheEvent> FindCacheEvent(std::string_view name) {
  const auto cache = TakeWord(name, kCaches);
  if (!cache) return std::nullopt;
  std::optional<uint64_t> operation;
  std::optional<uint64_t> result;
  while (!name.empty()) {
    name.remove_prefix(1);
    if (!operation && (operation = TakeWord(name, kOperations))) continue;
    if (!result && (result = TakeWord(name, kResults))) continue;
    return std::nullopt;
  }
  const CacheEvent event{*cache, operation.value_or(0), result.value_or(0)};
  return event.possible() ? std::optional(event) : std::nullopt;
}

std::string HardwareName(uint64_t config) {
  const auto event = static_cast<uint32_t>(config);
  const std::string_view name = event < kHardware.size() ? kHardware[event][0] : "unknown-hardware";
  return config >> kExtendedTypeShift == 0 ? std::string(name) : fmt::format("cpu/{}/", name);
}

std::string BreakpointName(const Attr& attr) {
  return fmt::format("mem:{:#x}:{}{}{}", attr.config1, attr.bp_type & kBreakOnRead ? "r" : "",
                     attr.bp_type & kBreakOnWrite ? "w" : "",
                     attr.bp_type & kBreakOnExecute ? "x" : "");
}

std::string ModifierSuffix(const Attr& attr) {
  std::string letters;
  const bool narrowed = attr.exclude_kernel || attr.exclude_user || attr.exclude_hv;
  if (narrowed && !attr.exclude_kernel) letters += 'k';
  if (narrowed && !attr.exclude_user) letters += 'u';
  if (narrowed && !attr.exclude_hv) letters += 'h';
  letters.append(attr.precise_ip, 'p');
  // A bare name stands for the host alone, and one with any of the letters above for both.
  const bool implies_guest = narrowed || attr.precise_ip != 0;
  if (attr.exclude_host || implies_guest == (attr.exclude_guest != 0)) {
    if (!attr.exclude_host) letters += 'H';
    if (!attr.exclude_guest) letters += 'G';
  }
  return letters.empty() ? letters : ':' + letters;
}

}  // namespace

std::optional<LegacyEvent> FindLegacyEvent(std::string_view name) {
  if (const auto row = FindWord(name, kHardware)) return LegacyEvent{EventType::kHardware, *row};
  if (const auto row = FindWord(name, kSoftware)) return LegacyEvent{EventType::kSoftware, *row};
  if (const auto cache = FindCacheEvent(name))
    return LegacyEvent{EventType::kCache, cache->config()};
  return std::nullopt;
}

std::vector<std::string> LegacyEventNames() {
  std::vector<std::string> names;
  for (const Spellings& spellings : kHardware) names.emplace_back(spellings[0]);
  for (const Spellings& spellings : kSoftware) names.emplace_back(spellings[0]);
  for (CacheEvent event; event.cache < kCaches.size(); ++event.cache) {
    for (event.operation = 0; event.operation < kOperations.size(); ++event.operation) {
      for (event.result = 0; event.result < kResults.size(); ++event.result) {
        if (event.possible()) names.push_back(event.Name());
      }
    }
  }
  return names;
}

std::string EventName(const Attr& attr) {
  switch (attr.type) {
    case EventType::kHardware:
      return HardwareName(attr.config) + ModifierSuffix(attr);
    case EventType::kSoftware:
      return std::string(attr.config < kSoftware.size() ? kSoftware[attr.config][0]
                                                        : "unknown-software") +
             ModifierSuffix(attr);
    case EventType::kTracepoint:
      return "unknown tracepoint";
    case EventType::kCache:
      return CacheEvent::FromConfig(attr.config).Name() + ModifierSuffix(attr);
    case EventType::kRaw:
      return fmt::format("raw {:#x}{}", attr.config, ModifierSuffix(attr));
    case EventType::kBreakpoint:
      return BreakpointName(attr) + ModifierSuffix(attr);
  }
  return fmt::format("unknown attr type: {}", static_cast<int32_t>(attr.type));
}

}  // namespace perfrig
