#include "suites/kernel/event_contract.h"

namespace perfrig {
namespace {

using enum SampleField;

// A fresh task, and the kind of event to try on it.
struct Specimen {
  void Provoke(uint64_t times) const { kind.provoke(task, times); }

  KernelRig& rig;
  EventKind kind;
  Attr attr;
  Task& task;
};

void CountsEachOccurrenceInItsTask(const Specimen& s) {
  Task& bystander = s.rig.Spawn();
  const TestEvent event = s.rig.Open(s.attr, s.task);
  const TestEvent other = s.rig.Open(s.attr, bystander);
  s.Provoke(300);
  s.kind.provoke(bystander, 7);
  EXPECT_EQ(event.Count(), 300);
  EXPECT_EQ(other.Count(), 7);
}

void CountsOnlyWhileEnabled(const Specimen& s) {
  const TestEvent event = s.rig.Open(With(s.attr, {"disabled"}), s.task);
  s.Provoke(1);
  event.Enable();
  s.Provoke(2);
  event.Disable();
  s.Provoke(4);
  event.Enable();
  s.Provoke(8);
  EXPECT_EQ(event.Count(), 2 + 8);
  event.Reset();
  s.Provoke(16);
  EXPECT_EQ(event.Count(), 16);
}

void OutlivesOthersOfItsKind(const Specimen& s) {
  Task& other = s.rig.Spawn();
  TestEvent first = s.rig.Open(s.attr, other);
  TestEvent second = s.rig.Open(With(s.attr, {"disabled"}), s.task);
  const TestEvent last = s.rig.Open(s.attr, s.task);
  s.Provoke(3);
  first.Close();
  s.Provoke(5);
  second.Close();
  s.Provoke(7);
  EXPECT_EQ(last.Count(), 15);
}

void FollowsItsLeader(const Specimen& s) {
  const TestEvent leader = s.rig.Open(Reading(Dummy({"disabled"}), ReadField::kGroup), s.task);
  const TestEvent member = s.rig.Open(s.attr, Target(s.task).In(leader));
  s.Provoke(3);
  leader.Enable();
  s.Provoke(5);
  leader.Disable();
  s.Provoke(7);
  EXPECT_EQ(leader.Counts(), (Numbers{0, 5}));
}

void CountsOnlyOnItsCpu(const Specimen& s) {
  s.task.MoveTo(SomeCpu(s.rig));
  const TestEvent event = s.rig.Open(s.attr, {s.task, SomeCpu(s.rig)});
  s.Provoke(3);
  s.task.MoveTo(OtherCpu(s.rig));
  s.Provoke(5);
  s.task.MoveTo(SomeCpu(s.rig));
  s.Provoke(7);
  EXPECT_EQ(event.Count(), 10);
}

void IsControlledFromAnotherCpu(const Specimen& s) {
  s.rig.self().MoveTo(OtherCpu(s.rig));
  s.task.MoveTo(SomeCpu(s.rig));
  s.task.KeepRunning();
  s.Provoke(1);
  const TestEvent event = s.rig.Open(s.attr, s.task);
  s.Provoke(2);
  event.Disable();
  s.Provoke(4);
  event.Enable();
  s.Provoke(8);
  EXPECT_EQ(event.Count(), 2 + 8);
  s.task.Exit();
}

void CountsInAChild(const Specimen& s) {
  // This keeps Linux from swapping the two tasks' events, which has cases of its own.
  const TestEvent uninherited = s.rig.Open(Dummy(), s.task);
  const TestEvent event = s.rig.Open(With(s.attr, {"inherit"}), s.task);
  Task& child = s.task.Fork();
  // A fork costs page faults of its own.
  s.kind.provoke(child, 1);
  const uint64_t before = event.Count();
  s.kind.provoke(child, 9);
  EXPECT_EQ(event.Count() - before, 9);
}

void SamplesEveryOccurrence(const Specimen& s) {
  TestEvent event = s.rig.OpenRing(Sampling(s.attr, 1, kTid | kId | kPeriod | kRead), s.task);
  s.Provoke(20);
  const auto samples = event.Take<Sample>(20);
  EXPECT_EQ(Each(samples, &Sample::tid), std::vector(20, s.task.tid()));
  EXPECT_EQ(Each(samples, &Sample::id), std::vector(20, event.Id()));
  EXPECT_EQ(Each(samples, &Sample::period), Numbers(20, 1));
  EXPECT_EQ(Each(samples, CountAt), Sequence(1, 20));
}

Numbers CountsAtSamples(TestEvent& event) { return Each(event.Samples(), CountAt); }

void SamplesEveryNthAcrossSleeps(const Specimen& s) {
  TestEvent event = s.rig.OpenRing(Sampling(s.attr, 7, kRead), s.task);
  for (const uint64_t times : {3, 3, 3, 20, 5}) s.Provoke(times);
  EXPECT_EQ(CountsAtSamples(event), (Numbers{7, 14, 21, 28}));
}

void TakesANewPeriod(const Specimen& s) {
  TestEvent event = s.rig.OpenRing(Sampling(s.attr, 10, kRead), s.task);
  s.Provoke(14);
  event.SetPeriod(3);
  s.Provoke(10);
  EXPECT_EQ(CountsAtSamples(event), (Numbers{10, 17, 20, 23}));
}

void StopsAtItsRefreshLimit(const Specimen& s) {
  TestEvent event = s.rig.OpenRing(With(Sampling(s.attr, 2, kRead), {"disabled"}), s.task);
  event.Refresh(3);
  for (int i = 0; i < 9; ++i) s.Provoke(1);
  EXPECT_EQ(CountsAtSamples(event), (Numbers{2, 4, 6}));
  EXPECT_EQ(event.Count(), 6);
}

void SignalsAfterEachRefresh(const Specimen& s) {
  const TestEvent event = s.rig.Open(With(Sampling(s.attr, 1), {"disabled"}), s.task);
  event.SignalTo(s.rig.self());
  for (int round = 0; round < 5; ++round) {
    event.Refresh(1);
    s.Provoke(1);
  }
  // With an event that has stopped, there is no signal to wait for.
  const std::vector<DeliveredSignal> signals = s.rig.self().TakeSignals(event.Count());
  EXPECT_EQ(Each(signals, &DeliveredSignal::code), std::vector<int>(5, POLL_HUP));
}

void AccountsForEveryLostSample(const Specimen& s) {
  TestEvent event = s.rig.OpenRing(Sampling(s.attr, 1, kIdentityFields), s.task, 1);
  const uint64_t occurrences = PageSize() / 32;
  s.Provoke(occurrences);
  const size_t kept = event.Samples().size();
  s.Provoke(1);
  EXPECT_EQ(kept + event.TakeOne<LostRecord>().lost, occurrences);
}

struct Clause {
  std::string_view name;
  void (*check)(const Specimen&);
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
