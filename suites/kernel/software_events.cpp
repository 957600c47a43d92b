// The events that the kernel counts by itself, each against an independent count.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/core/base/file_descriptor.h"
#include "suites/kernel/event_contract.h"

namespace perfrig {
namespace {

using enum SoftwareEvent;

DEFINE_SUITE(page_faults, "The event contract, for page faults", .on = kMock | kKernel,
             .needs = {"sw.page_faults"});

const bool kAddedSoftwareContract =
    AddEventContract("page_faults", {[](KernelRig&) { return Software(kPageFaults); },
                                     [](Task& task, uint64_t times) { task.TouchPages(times); }});

DEFINE_SUITE(software, "Software events", .on = kMock | kKernel, .needs = {"sw.page_faults"});

DEFINE_CASE(software, page_fault_moves_only_its_own_events) {
  Task& task = rig.Spawn();
  std::vector<TestEvent> events;
  for (const SoftwareEvent kind : {kPageFaults, kMinorFaults, kMajorFaults, kAlignmentFaults,
                                   kEmulationFaults, kDummy, kBpfOutput}) {
    events.push_back(rig.Open(Software(kind), task));
  }
  task.TouchPages(25);
  EXPECT_EQ(Each(events, &TestEvent::Count), (Numbers{25, 25, 0, 0, 0, 0, 0}));
}

DEFINE_CASE(software, user_mode_can_be_excluded, .needs = {"events.kernel"}) {
  Task& task = rig.Spawn();
  const TestEvent event =
      rig.Open(With(InKernelToo(Software(kPageFaults)), {"exclude_user"}), task);
  task.TouchPages(25);
  EXPECT_EQ(event.Count(), 0);
}

// Has the kernel write to this many new pages.
uint64_t FaultPagesInKernel(uint64_t pages) {
  auto* start = static_cast<char*>(mmap(nullptr, pages * PageSize(), PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(start, pages * PageSize(), MADV_NOHUGEPAGE);
  for (uint64_t page = 0; page < pages; ++page) syscall(SYS_uname, start + page * PageSize());
  return 0;
}

DEFINE_CASE(software, modes_add_up, .on = kKernel, .needs = {"events.kernel"}) {
  Task& task = rig.Spawn();
  task.Execute(FaultPagesInKernel, 1);
  const Attr both = InKernelToo(Software(kPageFaults));
  std::vector<TestEvent> events;
  for (const Attr& attr : {With(both, {"exclude_kernel"}), With(both, {"exclude_user"}), both,
                           With(both, {"exclude_kernel", "exclude_user"})}) {
    events.push_back(rig.Open(attr, task));
  }
  task.TouchPages(3);
  task.Execute(FaultPagesInKernel, 5);
  EXPECT_EQ(Each(events, &TestEvent::Count), (Numbers{3, 5, 8, 0}));
}

DEFINE_CASE(software, major_faults_agree_with_getrusage, .on = kKernel) {
  constexpr size_t kPages = 4;
  // No page of a sparse file is in the page cache.
  const FileDescriptor file =
      ASSERT_OK(FileDescriptor::Open(rig.context().Folder() + "/sparse", O_RDWR | O_CREAT));
  ASSERT_EQ(ftruncate(file.get(), kPages * PageSize()), 0);
  void* start = mmap(nullptr, kPages * PageSize(), PROT_READ, MAP_SHARED, file.get(), 0);
  ASSERT_NE(start, MAP_FAILED);
  madvise(start, kPages * PageSize(), MADV_RANDOM);
  const TestEvent event = rig.Open(Software(kMajorFaults), rig.self());
  rusage before{};
  rusage after{};
  event.Reset();
  getrusage(RUSAGE_THREAD, &before);
  PerfrigLoadBytes(reinterpret_cast<uint64_t>(start), kPages, PageSize());
  getrusage(RUSAGE_THREAD, &after);
  EXPECT_EQ(event.Count(), after.ru_majflt - before.ru_majflt);
}

DEFINE_CASE(software, context_switches_agree_with_the_scheduler, .needs = {"events.kernel"}) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(InKernelToo(Software(kContextSwitches)), task);
  const uint64_t before = task.Switches();
  task.Nap(10);
  EXPECT_EQ(event.Count(), task.Switches() - before);
}

DEFINE_CASE(software, context_switches_happen_in_the_kernel) {
  Task& task = rig.Spawn();
  const TestEvent event = rig.Open(Software(kContextSwitches), task);
  task.Nap(3);
  EXPECT_EQ(event.Count(), 0);
}

DEFINE_CASE(software, each_migration_is_counted_where_it_ends,
            .needs = {"events.kernel", "cpus.two"}) {
  Task& task = rig.SpawnOn(OtherCpu(rig));
  task.Nap(1);
  TestEvent event =
      rig.OpenRing(Sampling(InKernelToo(Software(kCpuMigrations)), 1, SampleField::kCpu), task);
  const std::vector<Cpu> route = {SomeCpu(rig), OtherCpu(rig), SomeCpu(rig)};
  for (const Cpu cpu : route) task.MoveTo(cpu);
  task.MoveTo(route.back());
  EXPECT_EQ(Each(event.Samples(), &Sample::cpu), route);
}

DEFINE_CASE(software, refresh_limit_holds_in_the_middle_of_a_switch, .needs = {"events.kernel"}) {
  Task& task = rig.Spawn();
  const TestEvent event =
      rig.Open(With(Sampling(InKernelToo(Software(kContextSwitches)), 1), {"disabled"}), task);
  event.Refresh(2);
  for (int i = 0; i < 5; ++i) task.SystemCall(1);
  EXPECT_EQ(event.Count(), 2);
}

}  // namespace
}  // namespace perfrig
