// The events that every kernel numbers alike, and their names in both directions.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/abi/attr.h"

namespace perfrig {

// attr.config of EventType::kHardware.
enum class HardwareEvent : uint32_t {
  kCycles,
  kInstructions,
  kCacheReferences,
  kCacheMisses,
  kBranches,
  kBranchMisses,
  kBusCycles,
  kStalledCyclesFrontend,
  kStalledCyclesBackend,
  kReferenceCycles,
};

// attr.config of EventType::kSoftware.
enum class SoftwareEvent : uint64_t {
  kCpuClock,
  kTaskClock,
  kPageFaults,
  kContextSwitches,
  kCpuMigrations,
  kMinorFaults,
  kMajorFaults,
  kAlignmentFaults,
  kEmulationFaults,
  kDummy,
  kBpfOutput,
  kCgroupSwitches,
};

// The bits of attr.bp_type.
inline constexpr uint32_t kBreakOnRead = 1;
inline constexpr uint32_t kBreakOnWrite = 2;
inline constexpr uint32_t kBreakOnExecute = 4;

// A hardware or cache event's config has the type of its PMU in the upper half, or zero for any.
inline constexpr int kExtendedTypeShift = 32;

constexpr bool Is(const Attr& attr, HardwareEvent event) {
  return attr.type == EventType::kHardware && static_cast<uint32_t>(attr.config) == Raw(event);
}

constexpr bool Is(const Attr& attr, SoftwareEvent event) {
  return attr.type == EventType::kSoftware && attr.config == Raw(event);
}

// Whether the event counts nanoseconds.
constexpr bool IsClock(const Attr& attr) {
  return Is(attr, SoftwareEvent::kCpuClock) || Is(attr, SoftwareEvent::kTaskClock);
}

struct LegacyEvent {
  EventType type{};
  uint64_t config = 0;

  bool operator==(const LegacyEvent&) const = default;
};

// A hardware, software or cache event by any of perf's spellings, in any letter case.
std::optional<LegacyEvent> FindLegacyEvent(std::string_view name);

// The preferred name of every hardware, software and valid cache event.
std::vector<std::string> LegacyEventNames();

// The name that perf 6.12 generates from an attr, modifiers included: "cycles:uH", "raw 0x1a8".
// Unlike perf, this knows "bpf-output" and "cgroup-switches".
std::string EventName(const Attr& attr);

}  // namespace perfrig
