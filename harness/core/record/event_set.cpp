#include "harness/core/record/event_set.h"

#include "harness/core/events/pmu.h"
#include "harness/core/record/open_fallbacks.h"

namespace perfrig {
namespace {

std::vector<OpenArguments> BesideLeader(const SessionEvent& leader) {
  std::vector<OpenArguments> places;
  for (const EventInstance& instance : leader.instances) {
    places.push_back({.tid = instance.tid, .cpu = instance.cpu, .group = instance.event.fd()});
  }
  return places;
}

}  // namespace

Result<std::vector<OpenArguments>> EventSet::Places(const GroupSpec& group,
                                                    const SessionTarget& target) const {
  std::vector<Tid> threads = target.cpu_wide() ? std::vector{Tid::kNone} : target.threads;
  const bool per_cpu = target.cpu_wide() || placement_ == Placement::kPerCpu;
  std::optional<CpuList> cpus;
  if (!target.cpus.empty()) {
    cpus = target.cpus;
  } else if (per_cpu) {
    cpus = PERFRIG_TRY(OnlineCpus(*kernel_));
  }
  for (const EventSpec& event : group.events) {
    if (event.cpu_wide_only) {
      threads = {Tid::kNone};
      const CpuList chosen = Intersection(*event.cpus, target.cpus);
      cpus = chosen.empty() ? *event.cpus : chosen;
    } else if (cpus && event.cpus) {
      cpus = Intersection(*cpus, *event.cpus);
    }
  }
  std::vector<OpenArguments> places;
  for (const Cpu cpu : cpus.value_or(CpuList{Cpu::kNone})) {
    for (const Tid tid : threads) places.push_back({.tid = tid, .cpu = cpu});
  }
  return places;
}

Result<void> EventSet::OpenEverywhere(SessionEvent& event,
                                      const std::vector<OpenArguments>& places) const {
  for (const OpenArguments& place : places) {
    auto opened = event.instances.empty() ? OpenWithFallbacks(*kernel_, event.spec, place)
                                          : OpenedEvent::Open(*kernel_, event.spec.attr, place);
    if (opened) {
      event.instances.push_back({std::move(*opened), place.cpu, place.tid});
      continue;
    }
    // A thread may end between being listed and being opened.
    const int error_number = opened.error().error_number;
    const bool none_left = event.instances.empty() && &place == &places.back();
    if (error_number == ESRCH && !none_left) continue;
    event.instances.clear();
    return ExplainOpenFailure(*kernel_, event.spec, place, error_number);
  }
  return {};
}

Result<void> EventSet::Add(const GroupSpec& group, const SessionTarget& target) {
  const std::vector<OpenArguments> places = PERFRIG_TRY(Places(group, target));
  const bool at_exec = target.starts_at_exec && !places.empty() && places[0].tid != Tid::kNone;
  std::optional<size_t> leader;
  for (const EventSpec& spec : group.events) {
    SessionEvent event{.spec = spec, .group_name = group.name};
    const auto open = [&](bool leads) {
      event.leads = leads;
      event.spec.attr.disabled = leads;
      event.spec.attr.enable_on_exec = leads && at_exec;
      return OpenEverywhere(event, leads ? places : BesideLeader(events_[*leader]));
    };
    Result<void> opened = spec.tool == ToolEvent::kNone ? open(!leader) : Result<void>();
    if (!opened && leader && group.weak) opened = open(true);
    if (!opened && !MeansUnsupported(opened.error().error_number)) return opened;
    if (!opened) event.unsupported = opened.error();
    if (event.leads && !event.instances.empty()) leader = events_.size();
    events_.push_back(std::move(event));
  }
  return {};
}

Result<void> EventSet::Enable() const {
  for (const SessionEvent& event : events_) {
    if (!event.leads || event.spec.attr.enable_on_exec) continue;
    for (const EventInstance& instance : event.instances) PERFRIG_TRY(instance.event.Enable());
  }
  return {};
}

Result<void> EventSet::Disable() const {
  for (const SessionEvent& event : events_) {
    if (!event.leads) continue;
    for (const EventInstance& instance : event.instances) PERFRIG_TRY(instance.event.Disable());
  }
  return {};
}

}  // namespace perfrig
