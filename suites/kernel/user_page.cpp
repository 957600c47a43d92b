// The first page of an event's mapping, and what a process may do to the mapping.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

DEFINE_SUITE(user_page, "The page before the ring", .on = kMock | kKernel,
             .needs = {"breakpoints"});

DEFINE_CASE(user_page, says_where_the_data_is) {
  for (const size_t pages : {0, 1, 8}) {
    TestEvent event = rig.OpenRing(Dummy(), rig.self(), pages);
    const perf_event_mmap_page& page = event.ring().page();
    EXPECT_EQ(page.data_offset, PageSize());
    EXPECT_EQ(page.data_size, pages * PageSize());
    EXPECT_EQ((Numbers{page.aux_head, page.aux_tail, page.aux_offset, page.aux_size}),
              Numbers(4, 0));
  }
}

DEFINE_CASE(user_page, says_how_to_read_it) {
  TestEvent event = rig.OpenRing(Dummy(), rig.self());
  const perf_event_mmap_page& page = event.ring().page();
  EXPECT_EQ((Numbers{page.version, page.compat_version, page.cap_bit0}), Numbers(3, 0));
  EXPECT_TRUE(page.cap_bit0_is_deprecated);
  EXPECT_GE(page.size, offsetof(perf_event_mmap_page, time_cycles));
  EXPECT_LT(page.size, offsetof(perf_event_mmap_page, data_head));
}

DEFINE_CASE(user_page, software_event_has_no_register_to_read) {
  TestEvent event = rig.OpenRing(Software(SoftwareEvent::kPageFaults), rig.self());
  EXPECT_EQ(event.ring().page().index, 0);
  EXPECT_FALSE(event.ring().page().cap_user_rdpmc);
}

DEFINE_CASE(user_page, starts_with_the_present_count_and_times, .needs = {"cpus.two"}) {
  Task& task = rig.SpawnOn(OtherCpu(rig));
  TestEvent event = rig.Open(Reading(Stores(), kTimes), {task, SomeCpu(rig)});
  task.MoveTo(SomeCpu(rig));
  task.Store(5);
  task.MoveTo(OtherCpu(rig));
  event.Map(0);
  const perf_event_mmap_page& page = event.ring().page();
  const CounterReading reading = event.Read();
  EXPECT_EQ(page.offset, 5);
  EXPECT_EQ((Numbers{page.time_enabled, page.time_running}),
            (Numbers{reading.time_enabled, reading.time_running}));
}

DEFINE_CASE(user_page, includes_children_that_have_exited, .needs = {"cpus.two"}) {
  const Founder founder(rig);
  TestEvent event = rig.Open(Reading(With(Stores(), {"inherit"}), kTimes), founder.target());
  Task& child = founder.task.Fork();
  child.Store(5);
  child.MoveTo(OtherCpu(rig));
  child.Exit();
  event.Map(0);
  const perf_event_mmap_page& page = event.ring().page();
  const CounterReading reading = event.Read();
  EXPECT_EQ(page.offset, 5);
  EXPECT_EQ((Numbers{page.time_enabled, page.time_running}),
            (Numbers{reading.time_enabled, reading.time_running}));
}

DEFINE_CASE(user_page, is_refreshed_whenever_the_task_runs) {
  for (const SoftwareEvent kind :
       {SoftwareEvent::kPageFaults, SoftwareEvent::kCpuClock, SoftwareEvent::kTaskClock}) {
    Task& task = rig.Spawn();
    TestEvent event = rig.OpenRing(Reading(Software(kind), kTimes), task, 0);
    task.TouchPages(5);
    const CounterReading before = event.Read();
    task.TouchPages(1);
    const CounterReading after = event.Read();
    const perf_event_mmap_page& page = event.ring().page();
    const auto offset = static_cast<uint64_t>(page.offset);
    EXPECT_EQ(offset, std::clamp(offset, before.values[0].value, after.values[0].value));
    EXPECT_GE(page.time_enabled, before.time_enabled);
    EXPECT_GE(page.time_running, before.time_running);
  }
}

DEFINE_CASE(user_page, reset_shows_and_moves_the_lock_by_two) {
  Task& task = rig.Spawn();
  TestEvent event = rig.Open(Stores(), task);
  task.Store(5);
  event.Map(0);
  const perf_event_mmap_page& page = event.ring().page();
  const uint32_t lock = page.lock;
  event.Reset();
  EXPECT_EQ(page.offset, 0);
  EXPECT_EQ(page.lock, lock + 2);
  EXPECT_EQ(lock % 2, 0);
}

DEFINE_SUITE(mapping, "What a process may do to a ring's memory", .on = kKernel);

// Whether a new process survives `action`.
template <typename Action>
bool Survives(Action action) {
  const pid_t child = fork();
  if (child == 0) {
    for (const int fatal : {SIGSEGV, SIGBUS}) signal(fatal, [](int) { _exit(1); });
    action();
    _exit(0);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0;
}

DEFINE_CASE(mapping, only_the_first_page_can_be_written) {
  TestEvent event = rig.Open(Dummy(), rig.self());
  const auto write_at = [&](size_t offset, bool read_first) {
    return [&event, offset, read_first] {
      event.Map(1);
      volatile char& byte = reinterpret_cast<volatile char*>(&event.ring().page())[offset];
      byte = read_first ? byte : 0;
    };
  };
  for (const bool read_first : {false, true}) {
    EXPECT_TRUE(Survives(write_at(offsetof(perf_event_mmap_page, data_tail), read_first)));
    EXPECT_FALSE(Survives(write_at(PageSize(), read_first)));
  }
}

DEFINE_CASE(mapping, is_not_passed_to_a_child) {
  TestEvent event = rig.OpenRing(Dummy(), rig.self());
  const volatile perf_event_mmap_page& page = event.ring().page();
  EXPECT_FALSE(Survives([&] { std::ignore = +page.data_size; }));
}

DEFINE_CASE(mapping, cannot_grow) {
  TestEvent event = rig.OpenRing(Dummy(), rig.self(), 1);
  EXPECT_EQ(mremap(&event.ring().page(), 2 * PageSize(), 3 * PageSize(), MREMAP_MAYMOVE),
            MAP_FAILED);
}

DEFINE_CASE(mapping, new_ring_holds_only_zeros) {
  TestEvent event = rig.OpenRing(Dummy(), rig.self(), 16);
  EXPECT_EQ(AsText(event.ring().data()).find_first_not_of('\0'), std::string_view::npos);
}

}  // namespace
}  // namespace perfrig
