// The hardware suites and `doctor`, on mock machines with known defects.
#include <gmock/gmock.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <thread>

#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

using Arguments = std::vector<std::string>;

class PmuTest : public testing::Test {
 protected:
  Printed OnMock(const std::string& command, Arguments words) const {
    words.insert(words.begin(), {command, "--on", "mock"});
    return sandbox.Perfrig(words);
  }

  // The text of the JSON, with the exit code.
  Printed RunHardware(Arguments words) const {
    words.insert(words.end(), {"--tag", "hardware", "--json", "-"});
    return OnMock("run", words);
  }

  // A core whose one extra event counts `factor` for each occurrence of `quantity`.
  Arguments Miscounting(const std::string& event, const std::string& quantity,
                        const std::string& factor) const {
    const std::string cycles =
        event == "cycles" ? "" : "cycles: {config: 1, counts: cycles, generic: cycles}, ";
    sandbox.Write("odd.yaml",
                  "hardware: odd\ncpus: 2\npmus:\n  cpu:\n    type: 4\n    counters: 4\n    "
                  "event_mask: 0xff\n"
                  "    events: {" +
                      cycles +
                      "instructions: {config: 2, counts: instructions, generic: instructions},\n"
                      "      odd: {config: 3, generic: " +
                      event + ", counts: " + quantity + ", factor: " + factor + "}}\n");
    return {"--fixtures", "odd.yaml", "--hardware", "odd"};
  }

  Sandbox sandbox;
};

auto HasResult(const std::string& id, const std::string& status) {
  return HasSubstr(R"("id":")" + id + R"(/mock","subject":"mock","status":")" + status + '"');
}

using HardwareSuites = PmuTest;

TEST_F(HardwareSuites, NothingSkipsOnTheDefaultModel) {
  const Printed printed = RunHardware({});
  EXPECT_EQ(printed.exit_code, 0) << printed.err;
  EXPECT_THAT(printed.out, Not(HasSubstr(R"("status":"skip")")));
  EXPECT_THAT(printed.out,
              HasSubstr(R"("instructions:u plain_loop slope","expected":2.0,"measured":2.0,)"));
}

TEST_F(HardwareSuites, HoldOnEveryHealthyModelAndMeasureEachCoreType) {
  for (const char* model : {"amd", "hybrid", "watchdog"}) {
    const Printed printed = RunHardware({"--hardware", model});
    EXPECT_EQ(printed.exit_code, 0) << model << ": " << printed.err;
  }
  const Printed printed = RunHardware({"--hardware", "big-little"});
  EXPECT_EQ(printed.exit_code, 0) << printed.err;
  EXPECT_THAT(printed.out, HasSubstr("armv8_cortex_a53/instructions:u plain_loop slope"));
  EXPECT_THAT(printed.out, HasSubstr("armv8_cortex_a72/instructions:u plain_loop slope"));
}

TEST_F(HardwareSuites, EachPmuFaultFailsTheCaseThatIsAboutIt) {
  const std::tuple<const char*, const char*, const char*> kFaults[] = {
      {"instructions-overcounted", "pmu_instructions.a_plain_loop_is_exact", "(+0.500%)"},
      {"counter-stuck-at-zero", "pmu_instructions.a_plain_loop_is_exact", "open but read zero"},
      {"hardware-events-refused", "pmu_instructions.a_plain_loop_is_exact",
       "though sysfs lists it"},
      {"dead-e-core", "pmu_migration.each_kind_of_core_counts_its_own_share",
       "read zero on cpu_atom"},
      {"wrong-pmu", "pmu_migration.each_kind_of_core_counts_its_own_share", "wrong PMU"},
      {"multiplexing-unscaled", "pmu_multiplexing.scaled_counts_estimate_the_whole",
       "scaled, group 1"},
      {"overflow-signals-dropped", "pmu_overflow.a_signal_survives_skid_into_the_kernel",
       "signals in"},
  };
  for (const auto& [fault, id, complaint] : kFaults) {
    const Printed printed = RunHardware({id, "--fault", fault});
    EXPECT_EQ(printed.exit_code, 1) << fault;
    EXPECT_THAT(printed.out, HasResult(id, "fail")) << fault;
    EXPECT_THAT(printed.out, HasSubstr(complaint)) << fault;
  }
}

TEST_F(HardwareSuites, AnEventThatCountsTheWrongThingFails) {
  const std::array<const char*, 4> kLies[] = {
      {"branches", "branches", "1.005", "pmu_branches.taken_branches_are_exact"},
      {"branch-misses", "branches", "0.25", "pmu_branches.only_a_random_branch_is_mispredicted"},
      {"cache-misses", "loads", "1", "pmu_cache.only_a_walk_through_flushed_lines_misses"},
      {"L1-dcache-loads", "loads", "2", "pmu_cache.loads_follow_the_loop"},
      {"L1-dcache-stores", "branches", "1", "pmu_cache.stores_follow_the_loop"},
      {"cycles", "cycles", "10", "pmu_cycles.pass_at_a_rate_that_a_core_can_have"},
  };
  for (const auto& [event, quantity, factor, id] : kLies) {
    Arguments words = Miscounting(event, quantity, factor);
    words.push_back(id);
    EXPECT_THAT(RunHardware(words).out, HasResult(id, "fail"));
  }
}

TEST_F(HardwareSuites, ALostPmuSkipsUnlessItIsRequired) {
  for (const char* model : {"no-pmu", "guest-zero"}) {
    EXPECT_THAT(RunHardware({"--hardware", model}).out, Not(HasSubstr(R"("status":"fail")")));
    EXPECT_EQ(RunHardware({"--hardware", model, "--require", "pmu.instructions"}).exit_code, 1);
  }
}

TEST_F(HardwareSuites, AUsersErratumAppliesOnlyWhereItSays) {
  const auto run_with = [&](const std::string& entry) {
    sandbox.Write("errata.yaml",
                  "tolerances:\n  - {value: 0.01, reason: Erratum 7, " + entry + "}\n");
    return RunHardware({"pmu_instructions.a_plain_loop_is_exact", "--fault",
                        "instructions-overcounted", "--fixtures", "errata.yaml"});
  };
  EXPECT_EQ(run_with("limit: instructions, pmu: c*").exit_code, 0);
  EXPECT_EQ(run_with("limit: instructions, pmu: armv8*").exit_code, 1);
  EXPECT_EQ(run_with("limit: instructions, guest: true").exit_code, 1);
  const Printed mistaken = run_with("limit: instruction");
  EXPECT_EQ(mistaken.exit_code, 2);
  EXPECT_THAT(mistaken.err, ContainsRegex("errata.yaml:2:[0-9]+: .*did you mean 'instructions'"));
}

using Doctor = PmuTest;

TEST_F(Doctor, NamesEachBadHostWithItsRemedy) {
  const std::tuple<std::string, std::string, const char*, int> kHosts[] = {
      {"no-pmu", "no-pmu", "give the guest a PMU", 0},
      {"paranoid", "paranoid", "perf_event_paranoid to 2", 0},
      {"seccomp", "seccomp", "allow the call", 0},
      {"guest-zero", "counters-read-zero", "give the guest a PMU", 0},
      {"guest-nonsense", "implausible-counts", "trust no count", 1},
      {"watchdog", "watchdog", "nmi_watchdog=0", 0},
      {"low-memlock", "locked-memory", "perf_event_mlock_kb", 0},
  };
  for (const auto& [model, problem, remedy, exit_code] : kHosts) {
    const Printed printed = OnMock("doctor", {"--hardware", model});
    EXPECT_EQ(printed.exit_code, exit_code) << model;
    EXPECT_THAT(printed.out, HasSubstr(remedy)) << model;
    for (const auto& other : kHosts) {
      const std::string heading = '\n' + std::get<1>(other) + ": ";
      EXPECT_EQ(printed.out.find(heading) != std::string::npos, std::get<1>(other) == problem)
          << heading << " for " << model << " in " << printed.out;
    }
  }
}

TEST_F(Doctor, CountsTheCasesThatARunWouldSkip) {
  const std::string results = RunHardware({"--hardware", "no-pmu"}).out;
  size_t skipped = 0;
  for (size_t at = 0; (at = results.find(R"("status":"skip")", at)) != std::string::npos; ++at)
    ++skipped;
  ASSERT_GT(skipped, 0);
  const Printed printed = OnMock("doctor", {"--hardware", "no-pmu", "--json"});
  EXPECT_THAT(printed.out, testing::StartsWith("{\n  \"schema\": 1,"));
  EXPECT_THAT(printed.out, ContainsRegex(R"("problem": "no-pmu",[^}]*"cases": )" +
                                         std::to_string(skipped) + "\n"));
}

TEST_F(Doctor, FindsNothingWrongWithAHealthyMachine) {
  EXPECT_THAT(OnMock("doctor", {"--json"}).out, HasSubstr(R"("problems": [])"));
}

TEST_F(Doctor, NamesARealSeccompFilter) {
  for (const uint32_t refusal : {EPERM, ENOSYS}) {
    std::optional<Printed> printed;
    // A filter binds only the thread that installs it, and what that thread starts.
    std::thread([&] {
      sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | refusal),
                            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
      const sock_fprog filter{std::size(code), code};
      if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0) {
        printed = sandbox.Perfrig({"doctor", "--on", "kernel"});
      }
    }).join();
    if (!printed || access("/proc/sys/kernel/perf_event_paranoid", F_OK) != 0) {
      GTEST_SKIP() << "this kernel lacks seccomp filters or perf_event";
    }
    EXPECT_THAT(printed->out, HasSubstr("\nseccomp: "));
  }
}

}  // namespace
}  // namespace perfrig
