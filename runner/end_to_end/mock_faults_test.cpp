// The proof that the kernel suites can fail: each of the mock kernel's faults fails some case.
#include <gmock/gmock.h>

#include <map>

#include "fakes/kernel/faults.h"
#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {
namespace {

using testing::HasSubstr;

// Where to look first, which only saves time.
const std::map<std::string_view, std::vector<std::string_view>> kLikelySuites = {
    {"attr", {"reserved-bits-accepted", "attr-size-not-reported"}},
    {"breakpoint", {"extra-breakpoint-slot"}},
    {"comm", {"no-comm-exec-bit"}},
    {"callchain", {"callchain-limit-ignored"}},
    {"cpu_clock.counts*", {"cpu-clock-reads-zero"}},
    {"exec", {"enable-on-exec-ignored", "remove-on-exec-ignored"}},
    {"group", {"mixed-clocks-accepted", "group-flag-ignored", "sibling-ignores-leader"}},
    {"inherit",
     {"exited-children-dropped", "live-children-dropped", "inherit-thread-ignored",
      "no-read-record", "stream-id-is-id"}},
    {"mmap", {"mmap-offset-in-pages"}},
    {"paranoid", {"paranoid-ignored", "foreign-task-allowed"}},
    {"pmu_branch_stack", {"branch-stack-reversed", "branch-filter-ignored"}},
    {"pmu_groups", {"group-limit-unchecked"}},
    {"pmu_instructions",
     {"instructions-overcounted", "counter-stuck-at-zero", "hardware-events-refused"}},
    {"pmu_memory", {"data-address-off"}},
    {"pmu_migration", {"dead-e-core", "wrong-pmu", "count-lost-on-migration"}},
    {"pmu_multiplexing", {"multiplexing-unscaled", "exclusive-ignored"}},
    {"pmu_overflow", {"overflow-signals-dropped"}},
    {"pmu_precise", {"exact-ip-not-marked"}},
    {"pmu_user_read", {"counter-register-stale"}},
    {"ring",
     {"loss-undercounted", "full-ring-overwritten", "wrapped-record-torn", "pause-ignored"}},
    {"sample", {"sample-tid-is-pid"}},
    {"sigtrap", {"sigtrap-data-dropped"}},
    {"software", {"exclude-user-ignored"}},
    {"switches", {"switch-direction-lost"}},
    {"task", {"fork-parent-is-child"}},
    {"task_clock.counts*", {"task-clock-runs-fast"}},
    {"throttle", {"no-unthrottle-record"}},
    {"times", {"reset-clears-times", "time-runs-while-disabled"}},
    {"trailer", {"trailer-cpu-is-zero", "clockid-ignored"}},
    {"user_page", {"user-page-stale"}},
    {"wakeup", {"wakeup-one-late", "no-poll-hangup"}},
    {"watchpoint",
     {"disable-ignored", "reset-ignored", "cpu-filter-ignored", "period-one-too-long",
      "period-ioctl-ignored", "refresh-limit-ignored", "no-hangup-signal"}},
};

std::string LikelySuite(std::string_view fault) {
  for (const auto& [suite, faults] : kLikelySuites) {
    if (std::find(faults.begin(), faults.end(), fault) != faults.end()) return std::string(suite);
  }
  return "*";
}

class MockFault : public testing::TestWithParam<std::string_view> {};

TEST_P(MockFault, FailsSomeCase) {
  const Printed run = Sandbox().Perfrig(
      {"run", LikelySuite(GetParam()), "--on", "mock", "--fault", std::string(GetParam())});
  EXPECT_EQ(run.exit_code, 1) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("\nfail "));
}

INSTANTIATE_TEST_SUITE_P(Each, MockFault, testing::ValuesIn(kFaultNames), [](const auto& fault) {
  std::string name(fault.param);
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
});

TEST(MockSettings, UnknownFaultIsAnErrorThatSuggestsOne) {
  const Printed run = Sandbox().Perfrig({"run", "--on", "mock", "--fault", "reset-ignord"});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, HasSubstr("did you mean 'reset-ignored'"));
}

TEST(MockSettings, UnknownHardwareIsAnErrorThatSuggestsOne) {
  const Printed run = Sandbox().Perfrig({"run", "--on", "mock", "--hardware", "hybird"});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, HasSubstr("did you mean 'hybrid'"));
}

}  // namespace
}  // namespace perfrig
