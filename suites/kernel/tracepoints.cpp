// Tracepoints: their counts, raw data and filters.

#include <sys/syscall.h>
#include <unistd.h>

#include "suites/capabilities/tracepoint_events.h"
#include "suites/kernel/event_contract.h"

namespace perfrig {
namespace {

using enum SampleField;

constexpr std::string_view kLeave = "syscalls/sys_exit_getpgid";

// The fields of a tracepoint's raw data, where its format file says that they are.
class RawFields {
 public:
  RawFields(KernelRig& rig, std::string_view name)
      : format_(Require("read a tracepoint's format", ReadEventFile(rig, name, "format"))) {}

  uint64_t Number(const Sample& sample, std::string_view field) const {
    uint64_t number = 0;
    const std::string_view bytes = BytesOf(sample, field);
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
  }
  std::string_view Text(const Sample& sample, std::string_view field) const {
    const std::string_view bytes = BytesOf(sample, field);
    return bytes.substr(0, bytes.find('\0'));
  }

 private:
  std::string_view BytesOf(const Sample& sample, std::string_view field) const {
    const size_t line = std::min(format_.find(fmt::format(" {};", field)),
                                 format_.find(fmt::format(" {}[", field)));
    const auto after = [&](std::string_view key) {
      return std::stoul(format_.substr(format_.find(key, line) + key.size()));
    };
    return AsText(sample.raw.bytes()).substr(after("offset:"), after("size:"));
  }

  std::string format_;
};

// Closing the last event on a tracepoint or a probe waits for RCU grace periods.
DEFINE_SUITE(tracepoint, "Tracepoints, and the event contract for them", .on = kKernel,
             .needs = {"tracepoints"}, .tags = {"sleeps"});

const bool kAddedTracepointContract = AddEventContract("tracepoint", {Renames, Rename});

DEFINE_CASE(tracepoint, raw_data_has_the_traced_fields) {
  const RawFields fields(rig, kRenameTracepoint);
  const Attr attr = Sampling(Renames(rig), 1, kRaw | kIp | kAddr | kDataSrc);
  Task& thread = rig.Spawn().StartThread();
  thread.Rename("before");
  TestEvent first = rig.OpenRing(attr, thread);
  TestEvent second = rig.OpenRing(attr, thread);
  thread.Rename("a longer name");
  for (TestEvent* event : {&first, &second}) {
    const Seen<Sample> sample = event->TakeOne<Sample>();
    EXPECT_EQ(fields.Number(sample, "common_type"), attr.config);
    EXPECT_EQ(fields.Text(sample, "oldcomm"), "before");
    EXPECT_EQ(fields.Text(sample, "newcomm"), "a longer name");
    EXPECT_EQ(sample.misc, Misc(CpuMode::kKernel));
    EXPECT_EQ(sample.addr, Address{});
    // Raw data has the initial namespace's numbers.
    const bool same_numbers = rig.context().settings().disposable_kernel;
    EXPECT_TRUE(!same_numbers || fields.Number(sample, "common_pid") == Raw(thread.tid()) + 0U);
  }
}

DEFINE_CASE(tracepoint, events_with_different_fields_do_not_mix) {
  Task& task = rig.SpawnOn(SomeCpu(rig));
  std::vector<TestEvent> events;
  for (const SampleType extra : {SampleType(kRaw), SampleType(), kRaw | kCpu}) {
    events.push_back(rig.OpenRing(Sampling(Renames(rig), 1, kId | kStreamId | extra), task));
  }
  Rename(task, 1);
  for (TestEvent& event : events) {
    const Seen<Sample> sample = event.TakeOne<Sample>();
    EXPECT_EQ((std::vector{sample.id, sample.stream_id}), std::vector(2, event.Id()));
  }
}

DEFINE_CASE(tracepoint, is_in_the_kernel) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(With(Renames(rig), {"exclude_kernel"}), task);
  Rename(task, 3);
  EXPECT_EQ(event.Count(), 0);
}

DEFINE_CASE(tracepoint, filter_selects_for_its_own_event_and_heirs) {
  const Founder founder(rig);
  const TestEvent filtered = rig.Open(With(Renames(rig), {"inherit"}), founder.task);
  const TestEvent plain = rig.Open(Renames(rig), founder.task);
  ASSERT_EQ(filtered.TrySetFilter("newcomm == \"wanted\""), kAccepted);
  for (Task* task : {&founder.task, &founder.task.Fork()}) {
    task->Rename("wanted", 3);
    task->Rename("other", 5);
  }
  EXPECT_EQ(filtered.Count(), 6);
  EXPECT_EQ(plain.Count(), 8);
}

DEFINE_CASE(tracepoint, filter_has_to_make_sense_and_is_set_once) {
  const TestEvent event = rig.Open(Renames(rig), rig.self());
  EXPECT_EQ(event.TrySetFilter("no_such_field == 1"), EINVAL);
  EXPECT_EQ(event.TrySetFilter("oom_score_adj == 1"), kAccepted);
  EXPECT_EQ(event.TrySetFilter("oom_score_adj == 2"), EEXIST);
}

DEFINE_CASE(tracepoint, unknown_id_is_refused) {
  EXPECT_EQ(rig.TryOpen({.type = EventType::kTracepoint, .config = 0xfff0}), EINVAL);
}

DEFINE_CASE(tracepoint, records_no_branches) {
  Attr attr = Sampling(Renames(rig), 1, kBranchStack);
  attr.branch_sample_type = BranchOption::kAny;
  EXPECT_EQ(rig.TryOpen(attr), EOPNOTSUPP);
}

DEFINE_CASE(tracepoint, one_that_counts_amounts_adds_them_up) {
  constexpr std::string_view kRuntime = "sched/sched_stat_runtime";
  const RawFields fields(rig, kRuntime);
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Sampling(TracepointAttr(rig, kRuntime), 1, kRaw | kPeriod), task);
  task.Nap(3);
  uint64_t sum = 0;
  for (const Sample& sample : event.Samples()) {
    EXPECT_EQ(sample.period, fields.Number(sample, "runtime"));
    sum += sample.period;
  }
  EXPECT_GT(sum, 0);
  EXPECT_EQ(event.Count(), sum);
}

DEFINE_CASE(tracepoint, wakeup_is_charged_to_the_woken_task) {
  const Cpu cpu = SomeCpu(rig);
  rig.self().MoveTo(cpu);
  Task& task = rig.SpawnOn(cpu);
  const Attr wakings = TracepointAttr(rig, "sched/sched_waking");
  const TestEvent event = rig.Open(wakings, {task, cpu});
  const TestEvent unrelated = rig.Open(Renames(rig), {task, cpu});
  // The task also counts its own waking of the case, but under another name.
  task.Rename("woken");
  ASSERT_EQ(event.TrySetFilter("comm == \"woken\""), kAccepted);
  event.Reset();
  for (int i = 0; i < 4; ++i) task.SystemCall(1);
  EXPECT_EQ(event.Count(), 4);
  EXPECT_EQ(unrelated.Count(), 1);
}

DEFINE_CASE(tracepoint, raw_data_needs_privilege, .needs = {"credentials", "kernel.disposable"},
            .claims = Resource::kExclusive) {
  rig.SetSysctl("perf_event_paranoid", 2);
  const Attr attr = With(Renames(rig), {"exclude_kernel"});
  rig.LimitCapabilities();
  EXPECT_EQ(rig.TryOpen(Sampling(attr, 1, kIp)), kAccepted);
  EXPECT_EQ(rig.TryOpen(Sampling(attr, 1, kRaw)), EPERM);
}

DEFINE_CASE(tracepoint, system_call_has_its_argument_and_result,
            .needs = {"tracepoints.syscalls"}) {
  const RawFields entry_fields(rig, kSystemCallTracepoint);
  const RawFields exit_fields(rig, kLeave);
  Task& task = rig.Spawn();
  TestEvent entries =
      rig.OpenRing(Sampling(TracepointAttr(rig, kSystemCallTracepoint), 1, kRaw), task);
  TestEvent exits = rig.OpenRing(Sampling(TracepointAttr(rig, kLeave), 1, kRaw), task);
  ASSERT_EQ(entries.TrySetFilter("pid >= 2 && pid != 4"), kAccepted);
  task.SystemCall(6);
  EXPECT_EQ(Each(entries.Samples(), [&](const Sample& s) { return entry_fields.Number(s, "pid"); }),
            (Numbers{2, 3, 5}));
  const Seen<Sample> own_group = exits.Take<Sample>(6).front();
  EXPECT_EQ(exit_fields.Number(own_group, "__syscall_nr"), SYS_getpgid);
  EXPECT_EQ(exit_fields.Number(own_group, "ret"), getpgid(0));
}

DEFINE_CASE(tracepoint, own_system_calls_need_no_privilege,
            .needs = {"tracepoints.syscalls", "credentials", "kernel.disposable"},
            .claims = Resource::kExclusive) {
  const Attr attr = Sampling(TracepointAttr(rig, kSystemCallTracepoint), 1, kRaw);
  rig.SetSysctl("perf_event_paranoid", 0);
  rig.LimitCapabilities();
  EXPECT_EQ(rig.TryOpen(attr), kAccepted);
  EXPECT_EQ(rig.TryOpen(attr, Target::EveryTaskOn(SomeCpu(rig))), EPERM);
}

DEFINE_CASE(tracepoint, amount_can_end_several_periods_at_once) {
  constexpr uint64_t kPeriodNanoseconds = 100'000;
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(
      Sampling(TracepointAttr(rig, "sched/sched_stat_runtime"), kPeriodNanoseconds, {}), task, 16);
  task.SystemCall(5000);
  const std::vector<Record> records = event.Drain();
  // After a long stall, one amount can be enough to throttle the event.
  const bool throttled = !Only<ThrottleRecord>(records).empty();
  EXPECT_EQ(records.size(), throttled ? records.size() : event.Count() / kPeriodNanoseconds);
}

DEFINE_CASE(tracepoint, raw_padding_leaks_no_earlier_event) {
  Task& task = rig.SpawnOn(SomeCpu(rig));
  rig.self().MoveTo(SomeCpu(rig));
  // A switch has the next task's name where a rename has its padding.
  task.Rename("the longest name");
  const TestEvent switches = rig.Open(TracepointAttr(rig, "sched/sched_switch"), rig.self());
  TestEvent event = rig.OpenRing(Sampling(Renames(rig), 1, kRaw), task);
  Rename(task, 1);
  EXPECT_EQ(AsText(event.TakeOne<Sample>().raw.bytes().last(4)), std::string(4, '\0'));
}

}  // namespace
}  // namespace perfrig
