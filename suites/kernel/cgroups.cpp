// Events on a cgroup, and the records that name cgroups.
#include <fcntl.h>

#include "suites/capabilities/cgroup.h"

namespace perfrig {
namespace {

DEFINE_SUITE(cgroup, "Events on a cgroup", .on = kKernel, .needs = {"cgroups", "breakpoints"},
             .claims = Resource::kExclusive);

DEFINE_CASE(cgroup, counts_its_members_and_those_below) {
  const Cpu cpu = SomeCpu(rig);
  const Cgroup parent("parent");
  const Cgroup child("child", &parent);
  const Cgroup other("other");
  const TestEvent on_parent = rig.Open(Stores(), parent.On(cpu));
  const TestEvent on_child = rig.Open(Stores(1), child.On(cpu));
  uint64_t stores = 1;
  for (Task* task : {&parent.Admit(rig.SpawnOn(cpu)), &child.Admit(rig.SpawnOn(cpu)),
                     &other.Admit(rig.SpawnOn(cpu)), &rig.SpawnOn(cpu)}) {
    for (const int word : {0, 1}) task->Store(stores, word);
    stores *= 2;
  }
  EXPECT_EQ(on_parent.Count(), 3);
  EXPECT_EQ(on_child.Count(), 2);
}

DEFINE_CASE(cgroup, follows_a_running_task_in_and_out) {
  const Cgroup inside("inside");
  const Cgroup outside("outside");
  rig.self().MoveTo(OtherCpu(rig));
  Task& task = rig.SpawnOn(SomeCpu(rig));
  task.KeepRunning();
  const TestEvent event = rig.Open(Stores(), inside.On(SomeCpu(rig)));
  task.Store(1);
  inside.Admit(task).Store(2);
  outside.Admit(task).Store(4);
  EXPECT_EQ(event.Count(), 2);
}

DEFINE_CASE(cgroup, can_be_opened_and_switched_from_inside) {
  const Cgroup group("group");
  group.Admit(rig.self()).MoveTo(SomeCpu(rig));
  const TestEvent event = rig.Open(Stores(), group.On(SomeCpu(rig)));
  rig.self().Store(1);
  event.Disable();
  rig.self().Store(2);
  event.Enable();
  rig.self().Store(4);
  EXPECT_EQ(event.Count(), 5);
}

DEFINE_CASE(cgroup, time_runs_only_while_a_member_does) {
  const Cgroup group("group");
  const Cpu cpu = SomeCpu(rig);
  const Cgroup below("below", &group);
  Task& member = below.Admit(rig.SpawnOn(cpu));
  const TestEvent event = rig.Open(Reading(Dummy(), kTimes), group.On(cpu));
  Task& outsider = rig.SpawnOn(cpu);
  outsider.SystemCall(10);
  EXPECT_EQ(event.Read().time_enabled, 0);
  const uint64_t start = *rig.Now(CLOCK_MONOTONIC);
  member.SystemCall(10);
  const uint64_t elapsed = *rig.Now(CLOCK_MONOTONIC) - start;
  const uint64_t enabled = event.Read().time_enabled;
  outsider.SystemCall(10);
  EXPECT_TRUE(enabled > 0 && enabled <= elapsed * 1.1) << enabled << " ns in " << elapsed;
  EXPECT_EQ(event.Read().time_enabled, enabled);
}

DEFINE_CASE(cgroup, gets_only_its_members_records) {
  const Cgroup group("group");
  const Cpu cpu = SomeCpu(rig);
  Task& member = group.Admit(rig.SpawnOn(cpu));
  Task& outsider = rig.SpawnOn(cpu);
  TestEvent event = rig.OpenRing(Dummy({"comm"}), group.On(cpu));
  outsider.Rename("outsider");
  member.Rename("member");
  EXPECT_EQ(event.TakeOne<CommRecord>().comm, "member");
}

DEFINE_CASE(cgroup, sample_has_the_tasks_cgroup) {
  const Cgroup first("first");
  const Cgroup second("second", &first);
  Task& task = rig.Spawn();
  const SampleType fields =
      SampleField::kCgroup | SampleField::kPhysAddr | SampleField::kDataPageSize;
  TestEvent event = rig.OpenRing(Sampling(Stores(), 1, fields), task);
  first.Admit(task).Store(1);
  second.Admit(task).Store(1);
  EXPECT_EQ(Each(event.Samples(), &Sample::cgroup), (Numbers{first.id(), second.id()}));
}

DEFINE_CASE(cgroup, creation_is_recorded) {
  const Cgroup parent("parent");
  TestEvent event = rig.OpenRing(Dummy({"cgroup"}), rig.self());
  TestEvent other = rig.OpenRing(Dummy({"comm"}), rig.self());
  const Cgroup child("child", &parent);
  const auto record = event.TakeOne<CgroupRecord>();
  EXPECT_EQ(record.id, child.id());
  EXPECT_EQ(record.path, child.path());
  EXPECT_EQ(TypesOf(other.Drain()), "");
}

DEFINE_CASE(cgroup, switches_to_another_cgroup_are_counted, .needs = {"abi.sigtrap"}) {
  const Cgroup group("group");
  Task& task = group.Admit(rig.Spawn());
  const TestEvent event = rig.Open(InKernelToo(Software(SoftwareEvent::kCgroupSwitches)), task);
  const uint64_t before = task.Switches();
  task.Nap(5);
  EXPECT_EQ(event.Count(), task.Switches() - before);
}

DEFINE_CASE(cgroup, group_has_one_cgroup) {
  const Cgroup first("first");
  const Cgroup second("second");
  const TestEvent leader = rig.Open(Dummy(), first.On(SomeCpu(rig)));
  EXPECT_EQ(rig.TryOpen(Dummy(), first.On(SomeCpu(rig)).In(leader)), kAccepted);
  EXPECT_EQ(rig.TryOpen(Dummy(), second.On(SomeCpu(rig)).In(leader)), EINVAL);
}

DEFINE_CASE(cgroup, descriptor_has_to_be_a_cgroups) {
  const FileDescriptor other = ASSERT_OK(FileDescriptor::Open("/proc", O_RDONLY));
  for (const int fd : {other.get(), 1'000'000}) {
    EXPECT_EQ(rig.TryOpen(Dummy(), Target({Tid{fd}, SomeCpu(rig)}).With(OpenFlag::kCgroup)), EBADF);
  }
}

}  // namespace
}  // namespace perfrig
