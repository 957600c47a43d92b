// One event as its string describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/core/abi/attr.h"
#include "harness/core/events/cpu_list.h"
#include "harness/core/events/sampling_options.h"

namespace perfrig {

// What a tool measures by itself, with no help from perf_event.
enum class ToolEvent : uint8_t { kNone, kDuration, kUserTime, kSystemTime };

// Terms that override a session's options for one event.
struct EventOverrides {
  std::optional<bool> time;
  std::optional<bool> inherit;
  std::optional<bool> overwrite;
  std::optional<CallGraph> call_graph;
  std::optional<uint32_t> stack_size;
};

struct EventSpec {
  // Holds what the string says and no more: the period is zero unless a term gave one.
  Attr attr;
  std::string name;        // For display: as typed, or from a name= term.
  std::string pmu;         // Empty unless the event is tied to one that sysfs lists.
  std::string tracepoint;  // "SYSTEM:NAME".

  std::optional<CpuList> cpus;  // Where the PMU can count, if not everywhere.
  bool on_core_pmu = false;
  bool cpu_wide_only = false;  // As on an uncore PMU, which knows nothing of tasks.

  double scale = 1;  // A count times this is in `unit`.
  std::string unit;

  bool most_precise = false;  // :P
  bool sample_read = false;   // :S
  ToolEvent tool = ToolEvent::kNone;
  EventOverrides overrides;
};

// Events that count at the same times. The leader is first; an event on its own is a group of one.
struct GroupSpec {
  std::vector<EventSpec> events;
  std::string name;
  bool weak = false;  // :W: if the group cannot be opened, its events may be opened one by one.
};

}  // namespace perfrig
