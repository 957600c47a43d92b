// From `record`'s options to each event's attr.
#pragma once

#include <optional>

#include "harness/core/events/event_spec.h"

namespace perfrig {

struct SamplingOptions {
  static constexpr uint64_t kDefaultFrequency = 4000;

  // With neither, tracepoints and breakpoints sample every hit, and the rest at the default.
  std::optional<uint64_t> period;
  std::optional<uint64_t> frequency;

  SampleType extra_fields;  // Beyond the instruction, thread, time and period.
  CallGraph call_graph;
  BranchSampleType branches;
  std::optional<int32_t> clock;  // A clockid_t; by default, the kernel's own perf clock.
  bool inherit = true;
  bool overwrite = false;  // Keep only the newest samples.
  bool context_switches = false;
};

// An event's own terms win over the options. With :S, only the group's leader samples.
void ConfigureSampling(const SamplingOptions& options, GroupSpec& group);

// Makes the event also report what a reader needs to make sense of samples: maps, names and tasks.
void AddTracking(const SamplingOptions& options, bool data_maps, Attr& attr);

// An event that counts nothing, for AddTracking().
EventSpec DummyEvent(const SamplingOptions& options);

}  // namespace perfrig
