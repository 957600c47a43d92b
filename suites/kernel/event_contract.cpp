#include "suites/kernel/event_contract.h"

namespace perfrig {
namespace {

using enum SampleField;

// A fresh task, and the kind of event to try on it.
struct Trial {
  void Provoke(uint64_t times) const { kind.provoke(task, times); }

  KernelRig& rig;
  EventKind kind;
  Attr attr;
  Task& task;
};

void CountsEachOccurrenceInItsTask(const Trial& t) {
  Task& bystander = t.rig.Spawn();
  const TestEvent event = t.rig.Open(t.attr, t.task);
  const TestEvent other = t.rig.Open(t.attr, bystander);
  t.Provoke(300);
  t.kind.provoke(bystander, 7);
  EXPECT_EQ(event.Count(), 300);
  EXPECT_EQ(other.Count(), 7);
}

void CountsOnlyWhileEnabled(const Trial& t) {
  const TestEvent event = t.rig.Open(With(t.attr, {"disabled"}), t.task);
  t.Provoke(1);
  event.Enable();
  t.Provoke(2);
  event.Disable();
  t.Provoke(4);
  event.Enable();
  t.Provoke(8);
  EXPECT_EQ(event.Count(), 2 + 8);
  event.Reset();
  t.Provoke(16);
  EXPECT_EQ(event.Count(), 16);
}

void OutlivesOthersOfItsKind(const Trial& t) {
  Task& other = t.rig.Spawn();
  TestEvent first = t.rig.Open(t.attr, other);
  TestEvent second = t.rig.Open(With(t.attr, {"disabled"}), t.task);
  const TestEvent last = t.rig.Open(t.attr, t.task);
  t.Provoke(3);
  first.Close();
  t.Provoke(5);
  second.Close();
  t.Provoke(7);
  EXPECT_EQ(last.Count(), 15);
}

void FollowsItsLeader(const Trial& t) {
  const TestEvent leader = t.rig.Open(Reading(Dummy({"disabled"}), ReadField::kGroup), t.task);
  const TestEvent member = t.rig.Open(t.attr, Target(t.task).In(leader));
  t.Provoke(3);
  leader.Enable();
  t.Provoke(5);
  leader.Disable();
  t.Provoke(7);
  EXPECT_EQ(leader.Counts(), (Numbers{0, 5}));
}

void CountsOnlyOnItsCpu(const Trial& t) {
  t.task.MoveTo(SomeCpu(t.rig));
  const TestEvent event = t.rig.Open(t.attr, {t.task, SomeCpu(t.rig)});
  t.Provoke(3);
  t.task.MoveTo(OtherCpu(t.rig));
  t.Provoke(5);
  t.task.MoveTo(SomeCpu(t.rig));
  t.Provoke(7);
  EXPECT_EQ(event.Count(), 10);
}

void IsControlledFromAnotherCpu(const Trial& t) {
  t.rig.self().MoveTo(OtherCpu(t.rig));
  t.task.MoveTo(SomeCpu(t.rig));
  t.task.KeepRunning();
  t.Provoke(1);
  const TestEvent event = t.rig.Open(t.attr, t.task);
  t.Provoke(2);
  event.Disable();
  t.Provoke(4);
  event.Enable();
  t.Provoke(8);
  EXPECT_EQ(event.Count(), 2 + 8);
  t.task.Exit();
}

void CountsInAChild(const Trial& t) {
  // This keeps Linux from swapping the two tasks' events, which has cases of its own.
  const TestEvent uninherited = t.rig.Open(Dummy(), t.task);
  const TestEvent event = t.rig.Open(With(t.attr, {"inherit"}), t.task);
  Task& child = t.task.Fork();
  // A fork costs page faults of its own.
  t.kind.provoke(child, 1);
  const uint64_t before = event.Count();
  t.kind.provoke(child, 9);
  EXPECT_EQ(event.Count() - before, 9);
}

void SamplesEveryOccurrence(const Trial& t) {
  TestEvent event = t.rig.OpenRing(Sampling(t.attr, 1, kTid | kId | kPeriod | kRead), t.task);
  t.Provoke(20);
  const auto samples = event.Take<Sample>(20);
  EXPECT_EQ(Each(samples, &Sample::tid), std::vector(20, t.task.tid()));
  EXPECT_EQ(Each(samples, &Sample::id), std::vector(20, event.Id()));
  EXPECT_EQ(Each(samples, &Sample::period), Numbers(20, 1));
  EXPECT_EQ(Each(samples, [](const Sample& s) { return s.read.values[0].value; }), Sequence(1, 20));
}

Numbers CountsAtSamples(TestEvent& event) {
  return Each(event.Samples(), [](const Sample& sample) { return sample.read.values[0].value; });
}

void SamplesEveryNthAcrossSleeps(const Trial& t) {
  TestEvent event = t.rig.OpenRing(Sampling(t.attr, 7, kRead), t.task);
  for (const uint64_t times : {3, 3, 3, 20, 5}) t.Provoke(times);
  EXPECT_EQ(CountsAtSamples(event), (Numbers{7, 14, 21, 28}));
}

void TakesANewPeriod(const Trial& t) {
  TestEvent event = t.rig.OpenRing(Sampling(t.attr, 10, kRead), t.task);
  t.Provoke(14);
  event.SetPeriod(3);
  t.Provoke(10);
  EXPECT_EQ(CountsAtSamples(event), (Numbers{10, 17, 20, 23}));
}

void StopsAtItsRefreshLimit(const Trial& t) {
  TestEvent event = t.rig.OpenRing(With(Sampling(t.attr, 2, kRead), {"disabled"}), t.task);
  event.Refresh(3);
  for (int i = 0; i < 9; ++i) t.Provoke(1);
  EXPECT_EQ(CountsAtSamples(event), (Numbers{2, 4, 6}));
  EXPECT_EQ(event.Count(), 6);
}

void SignalsAfterEachRefresh(const Trial& t) {
  const TestEvent event = t.rig.Open(With(Sampling(t.attr, 1), {"disabled"}), t.task);
  event.SignalTo(t.rig.self());
  for (int round = 0; round < 5; ++round) {
    event.Refresh(1);
    t.Provoke(1);
  }
  // With an event that has stopped, there is no signal to wait for.
  const std::vector<DeliveredSignal> signals = t.rig.self().TakeSignals(event.Count());
  EXPECT_EQ(Each(signals, &DeliveredSignal::code), std::vector<int>(5, POLL_HUP));
}

void AccountsForEveryLostSample(const Trial& t) {
  TestEvent event = t.rig.OpenRing(Sampling(t.attr, 1, kIdentityFields), t.task, 1);
  const uint64_t occurrences = PageSize() / 32;
  t.Provoke(occurrences);
  const size_t kept = event.Samples().size();
  t.Provoke(1);
  EXPECT_EQ(kept + event.TakeOne<LostRecord>().lost, occurrences);
}

struct Clause {
  std::string_view name;
  void (*check)(const Trial&);
  bool needs_two_cpus = false;
  int line = __builtin_LINE();
};

constexpr auto kClauses = std::to_array<Clause>({
    {"counts_each_occurrence_in_its_task", CountsEachOccurrenceInItsTask},
    {"counts_only_while_enabled", CountsOnlyWhileEnabled},
    {"outlives_others_of_its_kind", OutlivesOthersOfItsKind},
    {"follows_its_leader", FollowsItsLeader},
    {"counts_only_on_its_cpu", CountsOnlyOnItsCpu, true},
    {"is_controlled_from_another_cpu", IsControlledFromAnotherCpu, true},
    {"counts_in_a_child", CountsInAChild},
    {"samples_every_occurrence", SamplesEveryOccurrence},
    {"samples_every_nth_across_sleeps", SamplesEveryNthAcrossSleeps},
    {"takes_a_new_period", TakesANewPeriod},
    {"stops_at_its_refresh_limit", StopsAtItsRefreshLimit},
    {"signals_after_each_refresh", SignalsAfterEachRefresh},
    {"accounts_for_every_lost_sample", AccountsForEveryLostSample},
});

}  // namespace

bool AddEventContract(std::string_view suite, EventKind kind) {
  for (const Clause& clause : kClauses) {
    const Declared two_cpus = {.needs = {"cpus.two"}};
    AddCase(suite, clause.name, clause.needs_two_cpus ? two_cpus : Declared(),
            {__FILE__, clause.line}, [kind, &clause](KernelRig& rig) {
              clause.check({rig, kind, kind.attr(rig), rig.Spawn()});
            });
  }
  return true;
}

}  // namespace perfrig
