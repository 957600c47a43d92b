#include "harness/core/record/recording_session.h"

#include <algorithm>
#include <ctime>

#include "harness/core/record/existing_state.h"
#include "harness/core/record/host_features.h"
#include "harness/core/symbols/build_id.h"

namespace perfrig {
namespace {

bool AnyAttr(const std::vector<const SessionEvent*>& events, bool (*test)(const Attr&)) {
  return std::any_of(events.begin(), events.end(),
                     [&](const SessionEvent* event) { return test(event->spec.attr); });
}

std::optional<uint8_t> CommonTimeOffset(const std::vector<Event>& events) {
  const auto offset = events[0].layout.sample_time_offset;
  for (const Event& event : events) {
    if (event.layout.sample_time_offset != offset) return std::nullopt;
  }
  return offset;
}

// A made-up record has no time, which sorts it before all of the kernel's.
SampleId TrailerOf(EventId id) {
  return {.pid = Pid{0}, .tid = Tid{0}, .id = id, .stream_id = id, .cpu = Cpu{0}, .identifier = id};
}

}  // namespace

Result<RecordingSession> RecordingSession::Open(Kernel& kernel, std::vector<GroupSpec> groups,
                                                SessionTarget target, RecordingOptions options) {
  SamplingSetup setup = PERFRIG_TRY(
      SamplingSetup::Open(kernel, std::move(groups), target, options.sampling, options.ring_pages));
  RecordingSession session(kernel, std::move(setup), std::move(target), std::move(options));
  const std::vector<SessionEvent>& events = session.setup_.events.events();
  for (size_t i = 0; i < events.size(); ++i) {
    if (i == session.setup_.tracker) session.tracker_ = session.recorded_.size();
    if (!events[i].instances.empty()) session.recorded_.push_back(&events[i]);
  }
  if (session.tracker_ == 0 && session.setup_.tracker != 0) {
    return Fail("none of the events can count on the chosen CPUs");
  }
  return session;
}

Result<Features> RecordingSession::StartingFeatures() const {
  Features features = HostFeatures(*kernel_);
  features.perf_version = options_.tool_version;
  features.command_line = options_.command_line;
  features.branch_stack = !options_.sampling.branches.empty();
  if (const auto& clock = options_.sampling.clock) {
    features.clock_data = ReferenceTime(*clock);
    // None of the clocks that events can use is as coarse as a second.
    if (timespec step{}; clock_getres(*clock, &step) == 0)
      features.clock_resolution_ns = step.tv_nsec;
  }
  std::set<std::string> tracepoints;
  for (uint32_t i = 0; i < recorded_.size(); ++i) {
    const SessionEvent& event = *recorded_[i];
    if (!event.spec.tracepoint.empty()) tracepoints.insert(event.spec.tracepoint);
    if (event.leads) continue;
    if (recorded_[i - 1]->leads) features.groups.push_back({.leader = i - 1, .members = 1});
    if (!event.group_name.empty()) features.groups.back().name = event.group_name;
    ++features.groups.back().members;
  }
  if (!tracepoints.empty()) {
    features.tracing_data = PERFRIG_TRY(CollectTracingData(*kernel_, tracepoints));
  }
  const auto kernel_id = BuildId::FromNotes(kernel_->ReadFile("/sys/kernel/notes").value_or(""));
  if (options_.build_ids && !kernel_id.empty()) {
    features.build_ids.push_back(
        {.mode = CpuMode::kKernel, .build_id = kernel_id.bytes(), .path = "[kernel.kallsyms]"});
  }
  return features;
}

Result<void> RecordingSession::Start(int fd, Container container) {
  std::vector<Event> events;
  for (const SessionEvent* event : recorded_) {
    events.push_back(Event::Of(event->spec.attr, {}, event->spec.name));
    for (const EventInstance& instance : event->instances) {
      events.back().ids.push_back(PERFRIG_TRY(instance.event.Id()));
    }
  }
  tally_ = RecordTally(CommonTimeOffset(events));
  writer_.emplace(PERFRIG_TRY(
      Writer::ToDescriptor(fd, std::move(events), PERFRIG_TRY(StartingFeatures()),
                           {.container = container, .compression = options_.compression})));
  // Tracking starts first, so that a map is either in procfs or reported, and never missed.
  if (const SessionEvent& tracker = *recorded_[tracker_]; !tracker.spec.attr.enable_on_exec) {
    for (const EventInstance& instance : tracker.instances) PERFRIG_TRY(instance.event.Enable());
  }
  PERFRIG_TRY(DescribeExistingState());
  PERFRIG_TRY(writer_->Write(FinishedInitRecord()));
  return setup_.events.Enable();
}

Result<void> RecordingSession::DescribeExistingState() {
  const SampleId trailer = TrailerOf(writer_->events()[tracker_].ids[0]);
  const RecordSink sink = [&](Record record) {
    record.sample_id = trailer;
    if (const auto* map = record.As<Mmap2Record>()) tally_.AddMap(*map);
    return writer_->Write(record, tracker_);
  };
  if (AnyAttr(recorded_, [](const Attr& attr) { return attr.exclude_kernel == 0; }) &&
      !PERFRIG_TRY(DescribeKernel(*kernel_, sink))) {
    setup_.notices.emplace_back(
        "kernel samples will have no symbols: /proc/kallsyms shows this user no addresses");
  }
  const WhichMaps maps = target_.starts_at_exec                     ? WhichMaps::kNone
                         : recorded_[tracker_]->spec.attr.mmap_data ? WhichMaps::kAll
                                                                    : WhichMaps::kCode;
  return DescribeThreads(*kernel_, target_.cpu_wide() ? AllThreads(*kernel_) : target_.threads,
                         maps, sink);
}

Result<void> RecordingSession::Write(Bytes records) {
  PERFRIG_TRY(tally_.Add(records));
  summary_.record_bytes += records.size();
  return writer_->WriteEncoded(records);
}

Result<void> RecordingSession::Drain() {
  const uint64_t before = summary_.record_bytes;
  PERFRIG_TRY(setup_.rings.DrainForward([&](Bytes records) { return Write(records); }));
  // A backward ring's records come last and may be of any age, which a round would deny.
  if (summary_.record_bytes == before ||
      AnyAttr(recorded_, [](const Attr& attr) { return attr.write_backward != 0; })) {
    return {};
  }
  return writer_->FinishRound();
}

Result<void> RecordingSession::Collect(int wake_fd, int timeout_milliseconds) {
  PERFRIG_TRY(setup_.rings.Wait(wake_fd, timeout_milliseconds));
  ++summary_.wakeups;
  return Drain();
}

// A LOST record is only written once there is room again, so the last loss has none.
Result<uint64_t> RecordingSession::WriteLostCounts() {
  uint64_t total = 0;
  for (size_t i = 0; i < recorded_.size(); ++i) {
    for (const EventInstance& instance : recorded_[i]->instances) {
      const auto reading = instance.event.Read();
      // A group reading starts with the leader, whichever member is asked.
      if (!reading || (!recorded_[i]->leads && reading->values.size() > 1)) continue;
      const CounterValue& own = reading->values[0];
      if (own.lost == 0) continue;
      total += own.lost;
      PERFRIG_TRY(writer_->Write({Misc(), LostSamplesRecord{own.lost}, TrailerOf(own.id)}, i));
    }
  }
  return total;
}

void RecordingSession::CompleteFeatures() {
  Features& features = writer_->features();
  features.sample_times = tally_.sample_times();
  if (!options_.build_ids) return;
  std::erase_if(features.build_ids, [](auto& entry) { return entry.mode == CpuMode::kUser; });
  features.build_ids.insert(features.build_ids.end(), tally_.build_ids().begin(),
                            tally_.build_ids().end());
}

Result<RecordingSummary> RecordingSession::Finish() {
  PERFRIG_TRY(setup_.events.Disable());
  PERFRIG_TRY(Drain());
  PERFRIG_TRY(setup_.rings.DrainBackward([&](Bytes records) { return Write(records); }));
  summary_.lost = std::max(PERFRIG_TRY(WriteLostCounts()), tally_.lost());
  CompleteFeatures();
  PERFRIG_TRY(writer_->Finish());
  summary_.samples = tally_.samples();
  summary_.throttles = tally_.throttles();
  summary_.file_bytes = writer_->size();
  return summary_;
}

Result<void> RecordingSession::Salvage() {
  if (!writer_) return Fail("nothing was recorded");
  PERFRIG_TRY(setup_.events.Disable());
  CompleteFeatures();
  // The newest samples are the ones that go.
  writer_->features().sample_times.reset();
  return writer_->Salvage();
}

}  // namespace perfrig
