#include "harness/core/record/open_fallbacks.h"

#include "harness/core/events/event_names.h"
#include "harness/core/events/event_parser.h"
#include "harness/core/events/modifiers.h"
#include "harness/core/events/pmu.h"
#include "harness/core/record/proc_text.h"

namespace perfrig {
namespace {

// What can go without changing what is counted, the newest feature first.
constexpr auto kConcessions = std::to_array<void (*)(Attr&)>({
    [](Attr& attr) { attr.read_format = attr.read_format.Without(ReadField::kLost); },  // 6.0
    [](Attr& attr) {                                                                    // 5.12
      if (!attr.sample_type.Has(SampleField::kWeightStruct)) return;
      attr.sample_type =
          attr.sample_type.Without(SampleField::kWeightStruct) | SampleField::kWeight;
    },
    [](Attr& attr) { attr.ksymbol = 0; },  // 5.1
    // PMUs that cannot tell a guest from the host, such as msr and AMD's IBS, refuse the bit.
    [](Attr& attr) { attr.exclude_guest = 0; },
});

bool IsRefusal(const Result<OpenedEvent>& opened) {
  return !opened &&
         (opened.error().error_number == EINVAL || opened.error().error_number == EOPNOTSUPP);
}

// Gives up no more than it must: after a concession helps, the earlier ones are taken back.
Result<OpenedEvent> OpenConceding(Kernel& kernel, const Attr& wanted,
                                  const OpenArguments& arguments) {
  Result<OpenedEvent> opened = OpenedEvent::Open(kernel, wanted, arguments);
  Attr with_all = wanted;
  for (const auto concede : kConcessions) {
    if (!IsRefusal(opened)) break;
    const Attr before = with_all;
    concede(with_all);
    if (with_all == before) continue;
    Attr with_one = wanted;
    concede(with_one);
    opened = OpenedEvent::Open(kernel, with_one, arguments);
    if (IsRefusal(opened) && with_one != with_all) {
      opened = OpenedEvent::Open(kernel, with_all, arguments);
    }
  }
  return opened;
}

Result<OpenedEvent> OpenMostPrecise(Kernel& kernel, const EventSpec& event,
                                    const OpenArguments& arguments) {
  Attr attr = event.attr;
  if (event.most_precise && attr.sample_period != 0) {
    for (attr.precise_ip = 3; attr.precise_ip > 0; --attr.precise_ip) {
      if (auto opened = OpenConceding(kernel, attr, arguments)) return opened;
    }
  }
  return OpenConceding(kernel, attr, arguments);
}

// False if the user asked for the kernel by name, or if there is nothing to give up.
bool GiveUpTheKernel(EventSpec& event) {
  Attr& attr = event.attr;
  const Attr before = attr;
  if (!attr.exclude_kernel) {
    if (attr.exclude_user || attr.exclude_hv) return false;
    attr.exclude_kernel = attr.exclude_hv = 1;
    event.name = WithModifiers(event.name, "u");
  }
  // Recent kernels guard these too, since they show kernel addresses.
  attr.exclude_callchain_kernel = attr.sample_type.Has(SampleField::kCallchain);
  attr.ksymbol = 0;
  return attr != before;
}

std::string DeniedBecause(const SystemFiles& files, const Attr& attr,
                          const OpenArguments& arguments) {
  const int64_t level = KernelSetting(files, "perf_event_paranoid").value_or(2);
  const int needed = attr.sample_type.Has(SampleField::kRaw) ? -1
                     : arguments.tid == Tid::kNone           ? 0
                     : attr.exclude_kernel                   ? 2
                                                             : 1;
  if (level <= needed) {
    return "the process may be another user's, or a seccomp filter or security module forbids it";
  }
  return fmt::format("kernel.perf_event_paranoid is {}, and this needs {} or less, or CAP_PERFMON",
                     level, needed);
}

std::string LikelyCause(const SystemFiles& files, const EventSpec& event,
                        const OpenArguments& arguments, int error_number) {
  const Attr& attr = event.attr;
  if (error_number == EACCES || error_number == EPERM) return DeniedBecause(files, attr, arguments);
  if (error_number == ENOSYS) return "the kernel has no perf_event, or a seccomp filter hides it";
  if (error_number == EMFILE)
    return "each event takes one for each CPU and thread; raise ulimit -n";
  if (error_number == EBUSY) return "another program holds the PMU exclusively";
  if (error_number == ESRCH) return fmt::format("there is no thread {}", arguments.tid);
  if (error_number == ENOSPC) return "every breakpoint register is taken";
  if (error_number == EOVERFLOW) return "the call graph is deeper than kernel.perf_event_max_stack";
  if (event.on_core_pmu && CorePmus(files).empty()) {
    return "this machine has no hardware PMU; software events such as cpu-clock work";
  }
  if (attr.sample_type.Has(SampleField::kBranchStack)) {
    return "branch stacks need a hardware event, on a PMU that records branches";
  }
  if (attr.precise_ip != 0) return "the PMU may lack this precision; :P takes the best it has";
  if (arguments.group != EventFd::kNone)
    return "the group may not fit the PMU; {...}:W lets it split";
  return attr.sample_period != 0 ? "the PMU lacks this event, or cannot sample it"
                                 : "the PMU lacks this event";
}

}  // namespace

Result<OpenedEvent> OpenWithFallbacks(Kernel& kernel, EventSpec& event,
                                      const OpenArguments& arguments) {
  EventSpec tried = event;
  Result<OpenedEvent> opened = OpenMostPrecise(kernel, tried, arguments);
  if (!opened && opened.error().error_number == EACCES && GiveUpTheKernel(tried)) {
    Result<OpenedEvent> in_user_space = OpenMostPrecise(kernel, tried, arguments);
    // A PMU that cannot filter by level says EINVAL, which would hide that rights are the cause.
    if (!IsRefusal(in_user_space) || event.on_core_pmu) opened = std::move(in_user_space);
  }
  if (!opened && opened.error().error_number == ENOENT) {
    if (const auto respelled = ByArmAlias(kernel, tried.attr)) {
      tried.attr = *respelled;
      opened = OpenMostPrecise(kernel, tried, arguments);
    }
  }
  if (!opened) return opened;
  event = std::move(tried);
  event.attr = opened->attr();
  return opened;
}

std::optional<Attr> ByArmAlias(const SystemFiles& files, Attr attr) {
  // By HardwareEvent.
  constexpr auto kAliases = std::to_array<std::string_view>(
      {"cpu_cycles", "inst_retired", "l1d_cache", "l1d_cache_refill", "br_retired", "br_mis_pred",
       "bus_cycles", "stall_frontend", "stall_backend"});
  const auto event = static_cast<uint32_t>(attr.config);
  const uint64_t pmu_type = attr.config >> kExtendedTypeShift;
  if (attr.type != EventType::kHardware || pmu_type == 0 || event >= kAliases.size()) {
    return std::nullopt;
  }
  for (const Pmu& pmu : CorePmus(files)) {
    if (Raw(pmu.type()) != pmu_type || !pmu.FindAlias(kAliases[event])) continue;
    const auto own = ParseEvent(fmt::format("{}/{}/", pmu.name(), kAliases[event]), files);
    if (!own) break;
    attr.type = own->attr.type;
    attr.config = own->attr.config;
    return attr;
  }
  return std::nullopt;
}

bool MeansUnsupported(int error_number) {
  return error_number == ENOENT || error_number == EINVAL || error_number == EOPNOTSUPP ||
         error_number == ENODEV || error_number == ENXIO;
}

Failure ExplainOpenFailure(const SystemFiles& files, const EventSpec& event,
                           const OpenArguments& arguments, int error_number) {
  Error error = FailErrno(fmt::format("cannot open {}", event.name), error_number).value();
  error.message += "\n  " + LikelyCause(files, event, arguments, error_number);
  return Failure(std::move(error));
}

}  // namespace perfrig
