#include "harness/core/record/sampling_setup.h"

#include <algorithm>

#include "harness/core/events/event_names.h"
#include "harness/core/events/event_parser.h"
#include "harness/core/events/pmu.h"
#include "harness/core/record/proc_text.h"

namespace perfrig {
namespace {

using Groups = std::vector<GroupSpec>;

// What kernel.perf_event_mlock_kb allows any user for each CPU, by default.
constexpr size_t kUsualRingSize = 512 << 10;
// That holds only 15 ms of samples with user stacks, which is less than a busy reader may sleep.
constexpr size_t kLargeRingSize = 4 << 20;
constexpr size_t kAllRingsSize = 64 << 20;

bool AnyEvent(const Groups& groups, bool (*test)(const EventSpec&)) {
  return std::any_of(groups.begin(), groups.end(), [&](const GroupSpec& group) {
    return std::any_of(group.events.begin(), group.events.end(), test);
  });
}

void LimitFrequency(const SystemFiles& files, Groups& groups, std::vector<std::string>& notices) {
  const uint64_t most = KernelSetting(files, "perf_event_max_sample_rate").value_or(INT64_MAX);
  for (GroupSpec& group : groups) {
    for (EventSpec& event : group.events) {
      if (!event.attr.freq || event.attr.sample_period <= most) continue;
      notices.push_back(fmt::format(
          "{}: sampling at {} Hz, not {}, which kernel.perf_event_max_sample_rate does not allow",
          event.name, most, std::exchange(event.attr.sample_period, most)));
    }
  }
}

// The first event can track if it is on wherever the target runs, from the target's first moment.
bool CanTrack(const EventSpec& first, const SessionTarget& target, const SamplingOptions& options) {
  return target.starts_at_exec && target.cpus.empty() && !first.cpus &&
         !first.attr.write_backward && (first.attr.inherit || !options.inherit);
}

struct TrackedSet {
  EventSet events;
  size_t tracker = 0;
  bool clock_for_cycles = false;
};

// The set may hold unsupported events.
Result<TrackedSet> OpenTracked(Kernel& kernel, Groups groups, const SessionTarget& target,
                               const SamplingOptions& options) {
  // Unwinding needs data maps too, to find where each file's first segment was loaded.
  const bool data_maps = AnyEvent(groups, [](const EventSpec& event) {
    return event.attr.sample_type.Has(SampleField::kAddr | SampleField::kStackUser);
  });
  const bool by_dummy = !CanTrack(groups[0].events[0], target, options);
  if (by_dummy) groups.push_back({{DummyEvent(options)}});
  AddTracking(options, data_maps, (by_dummy ? groups.back() : groups.front()).events[0].attr);
  const bool several = groups.size() > 1 || groups[0].events.size() > 1;

  TrackedSet set{EventSet(kernel, EventSet::Placement::kPerCpu)};
  for (GroupSpec& group : groups) {
    for (EventSpec& event : group.events) {
      if (several) event.attr.sample_type |= SampleField::kIdentifier;
    }
    SessionTarget where = target;
    if (by_dummy && &group == &groups.back()) {
      // A task may have mapped its code on a CPU that is not being sampled.
      where.cpus.clear();
      set.tracker = set.events.events().size();
    }
    PERFRIG_TRY(set.events.Add(group, where));
  }
  return set;
}

const Error* FirstUnsupported(const EventSet& set) {
  for (const SessionEvent& event : set.events()) {
    if (event.unsupported) return &*event.unsupported;
  }
  return nullptr;
}

// Whether the groups sampled cycles. On a hybrid machine, one clock stands for every core type.
bool ReplaceCyclesByClock(Groups& groups) {
  bool replaced = false;
  for (auto group = groups.begin(); group != groups.end(); ++group) {
    EventSpec& event = group->events[0];
    if (!Is(event.attr, HardwareEvent::kCycles) || event.attr.precise_ip != 0) continue;
    if (std::exchange(replaced, true) && !event.pmu.empty() && group->events.size() == 1) {
      group = std::prev(groups.erase(group));
      continue;
    }
    event = {.attr = event.attr, .sample_read = event.sample_read};
    event.attr.type = EventType::kSoftware;
    event.attr.config = Raw(SoftwareEvent::kCpuClock);
    event.name = event.attr.exclude_kernel == event.attr.exclude_user ? "cpu-clock"
                 : event.attr.exclude_kernel                          ? "cpu-clock:u"
                                                                      : "cpu-clock:k";
  }
  return replaced;
}

// Sampling cycles is given up for the clock, where no kind of core can do it.
Result<TrackedSet> OpenSupported(Kernel& kernel, Groups groups, const SessionTarget& target,
                                 const SamplingOptions& options) {
  TrackedSet set = PERFRIG_TRY(OpenTracked(kernel, groups, target, options));
  const Error* unsupported = FirstUnsupported(set.events);
  if (unsupported == nullptr) return set;
  const Failure failure(*unsupported);
  const std::vector<SessionEvent>& events = set.events.events();
  const bool cycles_work = std::any_of(events.begin(), events.end(), [](const SessionEvent& event) {
    return Is(event.spec.attr, HardwareEvent::kCycles) && !event.unsupported;
  });
  // From a PMU that exists, EINVAL is about the options, and a clock would hide that.
  const bool wrong_options = unsupported->error_number == EINVAL && !CorePmus(kernel).empty();
  if (cycles_work || wrong_options || !ReplaceCyclesByClock(groups)) return failure;
  set = PERFRIG_TRY(OpenTracked(kernel, groups, target, options));
  if (FirstUnsupported(set.events) != nullptr) return failure;
  set.clock_for_cycles = true;
  return set;
}

// Waking early leaves most of a large ring in reserve, and finds the records still in the cache.
void SetWatermark(size_t ring_pages, Groups& groups) {
  for (GroupSpec& group : groups) {
    for (EventSpec& event : group.events) {
      event.attr.watermark = 1;
      event.attr.wakeup_events = std::min(ring_pages * PageSize(), kUsualRingSize) / 2;
    }
  }
}

size_t DefaultRingPages(const SystemFiles& files, const Groups& groups) {
  const bool heavy = AnyEvent(groups, [](const EventSpec& event) {
    return !event.attr.freq || event.attr.sample_period > SamplingOptions::kDefaultFrequency ||
           event.attr.sample_type.Has(SampleField::kStackUser | SampleField::kBranchStack);
  });
  const size_t cpus = std::max<size_t>(OnlineCpus(files).value_or(CpuList()).size(), 1);
  const size_t large =
      std::clamp(std::bit_floor(kAllRingsSize / cpus), kUsualRingSize, kLargeRingSize);
  return (heavy ? large : kUsualRingSize) / PageSize();
}

}  // namespace

Result<SamplingSetup> SamplingSetup::Open(Kernel& kernel, Groups groups,
                                          const SessionTarget& target, SamplingOptions options,
                                          size_t ring_pages) {
  if (AnyEvent(groups, [](const EventSpec& event) { return event.tool != ToolEvent::kNone; })) {
    return Fail("duration_time, user_time and system_time can be counted, but not sampled");
  }
  const bool chosen = !groups.empty();
  if (!chosen) groups = PERFRIG_TRY(ParseEvents("cycles:P", kernel));
  if (target.cpu_wide() || !target.cpus.empty()) options.extra_fields |= SampleField::kCpu;
  for (GroupSpec& group : groups) ConfigureSampling(options, group);
  std::vector<std::string> notices;
  LimitFrequency(kernel, groups, notices);

  // The watermark is fixed when an event opens, so a smaller ring means opening anew.
  for (size_t pages = ring_pages != 0 ? ring_pages : DefaultRingPages(kernel, groups);;
       pages /= 2) {
    SetWatermark(pages, groups);
    TrackedSet set = PERFRIG_TRY(OpenSupported(kernel, groups, target, options));
    Result<RingSet> rings = RingSet::Map(kernel, set.events, pages);
    if (rings) {
      if (set.clock_for_cycles && chosen) {
        notices.emplace_back("this machine cannot sample cycles; sampling cpu-clock instead");
      }
      return SamplingSetup{std::move(set.events), std::move(*rings), set.tracker,
                           std::move(notices)};
    }
    const Error& error = rings.error();
    if (error.error_number != EPERM && error.error_number != ENOMEM) return Failure(error);
    if (ring_pages != 0 || pages == 1) {
      return Fail("cannot lock rings of {} KiB: {}\n  {}", pages * PageSize() / 1024, error.message,
                  "ask for fewer pages with -m, or raise kernel.perf_event_mlock_kb or ulimit -l");
    }
  }
}

}  // namespace perfrig
