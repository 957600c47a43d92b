// Who may open what, at each level of perf_event_paranoid.
#include <linux/capability.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

DEFINE_SUITE(paranoid, "Permissions", .on = kMock | kKernel,
             .needs = {"credentials", "kernel.disposable"}, .claims = Resource::kExclusive);

// Something to ask for, and the highest level at which a user without privilege gets it.
struct Request {
  std::string_view name;
  int highest_level;
  Errno (*open)(KernelRig&);
  int line = __builtin_LINE();
};

constexpr int kNever = -2;

const auto kRequests = std::to_array<Request>({
    {"own_user_mode", 2, [](KernelRig& rig) { return rig.TryOpen(Dummy()); }},
    {"own_task_on_one_cpu", 2,
     [](KernelRig& rig) {
       return rig.TryOpen(Dummy(), {rig.self(), SomeCpu(rig)});
     }},
    {"kernel_mode", 1, [](KernelRig& rig) { return rig.TryOpen(InKernelToo(Dummy())); }},
    {"physical_addresses", 1,
     [](KernelRig& rig) { return rig.TryOpen(Sampling(Dummy(), 1, SampleField::kPhysAddr)); }},
    {"kernel_branches", 1,
     [](KernelRig& rig) {
       Attr attr = Sampling(Dummy(), 1, SampleField::kBranchStack);
       attr.branch_sample_type = BranchOption::kAny | BranchOption::kKernel;
       // Once it is permitted, a software event turns it down.
       const Errno answer = rig.TryOpen(attr);
       return answer == EOPNOTSUPP ? Errno() : answer;
     }},
    {"every_task", 0,
     [](KernelRig& rig) { return rig.TryOpen(Dummy(), Target::EveryTaskOn(SomeCpu(rig))); }},
    {"namespace_records", kNever,
     [](KernelRig& rig) { return rig.TryOpen(Dummy({"namespaces"})); }},
});

const bool kAddedRequests = [] {
  for (const Request& request : kRequests) {
    for (const int level : {-1, 0, 1, 2}) {
      const bool allowed = level <= request.highest_level;
      const std::string name =
          fmt::format("level_{}_{}_{}", level < 0 ? "minus_1" : std::to_string(level),
                      allowed ? "allows" : "forbids", request.name);
      AddCase("paranoid", name, {}, {__FILE__, request.line}, [=, &request](KernelRig& rig) {
        rig.SetSysctl("perf_event_paranoid", level);
        rig.LimitCapabilities();
        EXPECT_EQ(request.open(rig), Errno{allowed ? kAccepted : EACCES});
      });
    }
  }
  return true;
}();

DEFINE_CASE(paranoid, cap_perfmon_allows_everything) {
  rig.SetSysctl("perf_event_paranoid", 2);
  Task& stranger = rig.Spawn();
  stranger.ChangeUser();
  rig.LimitCapabilities({CAP_PERFMON});
  for (const Request& request : kRequests) EXPECT_EQ(request.open(rig), kAccepted) << request.name;
  EXPECT_EQ(rig.TryOpen(Dummy(), stranger), kAccepted);
}

DEFINE_CASE(paranoid, no_level_opens_another_users_task) {
  rig.SetSysctl("perf_event_paranoid", -1);
  const Task& own = rig.Spawn();
  Task& stranger = rig.Spawn();
  stranger.ChangeUser();
  rig.LimitCapabilities();
  EXPECT_EQ(rig.TryOpen(Dummy(), own), kAccepted);
  EXPECT_EQ(rig.TryOpen(Dummy(), stranger), EACCES);
}

DEFINE_CASE(paranoid, trapping_another_user_needs_cap_kill_too, .on = kKernel,
            .needs = {"abi.sigtrap"}) {
  rig.SetSysctl("perf_event_paranoid", 2);
  Task& stranger = rig.Spawn();
  stranger.ChangeUser();
  const Attr attr = Dummy({"sigtrap", "remove_on_exec"});
  rig.LimitCapabilities({CAP_PERFMON});
  EXPECT_EQ(rig.TryOpen(attr, stranger), EACCES);
  rig.LimitCapabilities({CAP_PERFMON, CAP_KILL});
  EXPECT_EQ(rig.TryOpen(attr, stranger), kAccepted);
}

DEFINE_SUITE(locked_memory, "The limits on ring sizes", .on = kKernel,
             .needs = {"credentials", "kernel.disposable"}, .claims = Resource::kExclusive);

// Leaves the caller this many pages of the user's allowance for each CPU, and of RLIMIT_MEMLOCK.
void Allow(KernelRig& rig, size_t pages_per_cpu, size_t locked_pages, int paranoid = 2) {
  rig.SetSysctl("perf_event_paranoid", paranoid);
  rig.SetSysctl("perf_event_mlock_kb", static_cast<int>(pages_per_cpu * PageSize() / 1024));
  const rlimit limit{locked_pages * PageSize(), locked_pages * PageSize()};
  ASSERT_EQ(setrlimit(RLIMIT_MEMLOCK, &limit), 0);
  rig.LimitCapabilities();
}

// How many rings of two pages can be mapped at once, up to `most`.
size_t RingsThatFit(KernelRig& rig, size_t most = 200) {
  std::vector<TestEvent> rings;
  for (Errno answer; rings.size() < most; rings.back().Map(1)) {
    TestEvent event = rig.Open(Dummy(), rig.self());
    answer = event.TryMap({2 * PageSize()});
    if (answer != kAccepted) {
      EXPECT_EQ(answer, EPERM);
      break;
    }
    rings.push_back(std::move(event));
  }
  return rings.size();
}

DEFINE_CASE(locked_memory, allowance_is_for_each_cpu_and_comes_back) {
  Allow(rig, 6, 0);
  const size_t expected = 3 * sysconf(_SC_NPROCESSORS_ONLN);
  EXPECT_EQ(RingsThatFit(rig), expected);
  EXPECT_EQ(RingsThatFit(rig), expected);
}

DEFINE_CASE(locked_memory, rlimit_adds_to_the_allowance_and_comes_back) {
  Allow(rig, 2, 10);
  const size_t expected = sysconf(_SC_NPROCESSORS_ONLN) + 5;
  EXPECT_EQ(RingsThatFit(rig), expected);
  EXPECT_EQ(RingsThatFit(rig), expected);
}

DEFINE_CASE(locked_memory, cap_ipc_lock_lifts_the_limit) {
  Allow(rig, 0, 0);
  EXPECT_EQ(RingsThatFit(rig, 3), 0);
  rig.LimitCapabilities({CAP_IPC_LOCK});
  EXPECT_EQ(RingsThatFit(rig, 3), 3);
}

DEFINE_CASE(locked_memory, lowest_paranoid_level_lifts_the_limit) {
  Allow(rig, 0, 0, -1);
  EXPECT_EQ(RingsThatFit(rig, 3), 3);
}

}  // namespace
}  // namespace perfrig
