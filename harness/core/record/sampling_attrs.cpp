#include "harness/core/record/sampling_attrs.h"

#include "harness/core/events/event_names.h"

namespace perfrig {
namespace {

#if defined(__aarch64__)
constexpr uint64_t kUnwindRegisters = (uint64_t{1} << 33) - 1;
// A leaf function keeps its caller in the link register, and not in a frame.
constexpr uint64_t kFramePointerRegisters = uint64_t{1} << 30;
#else
// All but ds, es, fs and gs, which a 64-bit kernel does not sample.
constexpr uint64_t kUnwindRegisters = 0xff0fff;
constexpr uint64_t kFramePointerRegisters = 0;
#endif

void SetRate(const SamplingOptions& options, Attr& attr) {
  if (attr.sample_period != 0) return;
  const bool discrete = attr.type == EventType::kTracepoint || attr.type == EventType::kBreakpoint;
  attr.freq = !options.period && (options.frequency || !discrete);
  attr.sample_period = attr.freq ? options.frequency.value_or(SamplingOptions::kDefaultFrequency)
                                 : options.period.value_or(1);
}

void SetCallGraph(const CallGraph& graph, Attr& attr) {
  using Method = CallGraph::Method;
  if (graph.method == Method::kNone) return;
  attr.sample_type |= SampleField::kCallchain;
  if (attr.sample_max_stack == 0) attr.sample_max_stack = graph.max_frames;
  if (graph.method == Method::kFramePointers) attr.sample_regs_user = kFramePointerRegisters;
  if (graph.method == Method::kDwarf) {
    attr.sample_type |= SampleField::kStackUser;
    attr.sample_regs_user = kUnwindRegisters;
    attr.sample_stack_user = graph.stack_size;
    attr.exclude_callchain_user = 1;
  }
  if (graph.method == Method::kLbr) {
    attr.branch_sample_type = BranchOption::kUser | BranchOption::kCallStack |
                              BranchOption::kNoCycles | BranchOption::kNoFlags |
                              BranchOption::kHardwareIndex;
  }
  if (attr.sample_regs_user != 0) attr.sample_type |= SampleField::kRegsUser;
}

void SetCommonFields(const SamplingOptions& options, EventSpec& event) {
  Attr& attr = event.attr;
  attr.sample_type = SampleField::kIp | SampleField::kTid;
  if (event.overrides.time.value_or(true)) attr.sample_type |= SampleField::kTime;
  attr.read_format = ReadField::kId | ReadField::kLost;
  attr.sample_id_all = 1;
  attr.inherit = event.overrides.inherit.value_or(options.inherit);
  attr.use_clockid = options.clock.has_value();
  attr.clockid = options.clock.value_or(0);
}

void ConfigureEvent(const SamplingOptions& options, EventSpec& event) {
  Attr& attr = event.attr;
  SetCommonFields(options, event);
  SetRate(options, attr);
  attr.sample_type |= options.extra_fields;
  attr.write_backward = event.overrides.overwrite.value_or(options.overwrite);
  const bool tracepoint = attr.type == EventType::kTracepoint;
  if (tracepoint) attr.sample_type |= SampleField::kRaw | SampleField::kCpu;
  // Asked for the period, a software event samples every hit, whatever fixed period it was given.
  if (attr.freq || (tracepoint && attr.sample_period == 1))
    attr.sample_type |= SampleField::kPeriod;

  if (attr.branch_sample_type.empty()) attr.branch_sample_type = options.branches;
  CallGraph graph = event.overrides.call_graph.value_or(options.call_graph);
  graph.stack_size = event.overrides.stack_size.value_or(graph.stack_size);
  SetCallGraph(graph, attr);
  if (!attr.branch_sample_type.empty()) attr.sample_type |= SampleField::kBranchStack;
}

}  // namespace

void ConfigureSampling(const SamplingOptions& options, GroupSpec& group) {
  const bool leader_reads_all = group.events.size() > 1 && group.events[0].sample_read;
  for (EventSpec& event : group.events) {
    ConfigureEvent(options, event);
    if (!event.sample_read && !leader_reads_all) continue;
    // Before 6.12 the kernel cannot put an inherited event's count in a sample.
    event.attr.inherit = 0;
    event.attr.sample_type |= SampleField::kRead;
    if (!leader_reads_all) continue;
    event.attr.read_format |= ReadField::kGroup;
    if (&event == &group.events.front()) continue;
    event.attr.sample_type = group.events[0].attr.sample_type;
    event.attr.sample_period = 0;
    event.attr.freq = 0;
  }
}

void AddTracking(const SamplingOptions& options, bool data_maps, Attr& attr) {
  attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = attr.ksymbol = 1;
  attr.mmap_data = data_maps;
  attr.context_switch = options.context_switches;
}

EventSpec DummyEvent(const SamplingOptions& options) {
  EventSpec event{.attr = {.type = EventType::kSoftware,
                           .config = Raw(SoftwareEvent::kDummy),
                           .sample_period = 1,
                           .exclude_kernel = 1,
                           .exclude_hv = 1,
                           .exclude_guest = 1},
                  .name = "dummy:u"};
  SetCommonFields(options, event);
  event.attr.sample_type |= options.extra_fields & SampleField::kCpu;
  return event;
}

}  // namespace perfrig
