// Cases that do everything a case should not, for testing the runner. They make a program of their
// own, perfrig_misbehaving, and keep their state in its current folder.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "harness/suite/registry.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using Body = std::function<void(CaseContext&)>;

struct Door {
  MOCK_METHOD(void, Open, ());
};

[[noreturn]] void Hang() {
  while (true) pause();
}

// Renamed into place, so that a test never reads half of it.
void LeavePid(const std::string& name) {
  EXPECT_OK(WriteFile(name + ".new", std::to_string(getpid())));
  std::filesystem::rename(name + ".new", name);
}

void LeaveChild(const std::string& pid_file, bool own_session) {
  if (fork() != 0) {
    while (!std::filesystem::exists(pid_file)) usleep(1000);
    return;
  }
  if (own_session) setsid();
  LeavePid(pid_file);
  Hang();
}

// Fails if another case holds the lock meanwhile.
void HoldLock(int kind) {
  const FileDescriptor file = ASSERT_OK(FileDescriptor::Open("lock", O_CREAT | O_RDWR));
  ASSERT_EQ(flock(file.get(), kind | LOCK_NB), 0) << "another case is running";
  usleep(30'000);
}

// Passes only if its partner runs at the same time.
void Meet(const std::string& self, const std::string& partner) {
  LeavePid(self);
  while (!std::filesystem::exists(partner)) usleep(1000);
}

class Suite {
 public:
  explicit Suite(std::string name, Subjects on = kCore) : name_(std::move(name)) {
    Registry::Global().Add(SuiteDefinition{name_, "For testing the runner", {on}, {__FILE__, 1}});
  }

  void Add(std::string name, Body body, Traits traits = {}) const {
    Registry::Global().Add(CaseDefinition{
        name_, std::move(name), "", std::move(traits), {__FILE__, 1}, std::move(body)});
  }

 private:
  std::string name_;
};

void AddGoodCases() {
  const Suite good("good");
  good.Add("passes", [](CaseContext&) { EXPECT_EQ(getpgrp(), getpid()); });
  good.Add("tagged", [](CaseContext&) {}, {.tags = {"quick"}});
  good.Add("skips", [](CaseContext& context) { context.Skip({"no moon", "wait a week"}); });
  good.Add("measures", [](CaseContext& context) { context.AddMeasurement({"loops", 200, 201}); });
  good.Add("talks", [](CaseContext&) { fmt::print("chatter\n"); });
  Suite("risky", kMock | kKernel).Add("pokes", [](CaseContext&) {}, {.tags = {"disruptive"}});
  Suite("tool", kPerf).Add("passes", [](CaseContext&) {});
  const Suite abi("abi", kMock | kKernel);
  abi.Add("everywhere", [](CaseContext& context) { context.MarkExercised("sample.IP"); });
  abi.Add("only_mocked", [](CaseContext& context) {
    if (context.subject() == kKernel) return context.Skip({"no PMU"});
    context.MarkExercised("sample.BRANCH_STACK");
  });
}

void AddBadCases() {
  const Suite bad("bad");
  bad.Add("fails", [](CaseContext& context) {
    EXPECT_OK(WriteFile(context.Folder() + "/evidence", "kept"));
    ADD_FAILURE_AT("table.yaml", 14) << "sample 3\n  expected  one\n  actual    two";
  });
  bad.Add("crashes", [](CaseContext&) {
    ADD_FAILURE() << "before the crash";
    raise(SIGKILL);
  });
  bad.Add("aborts", [](CaseContext&) { abort(); });
  bad.Add("exits_early", [](CaseContext&) { _exit(0); });
  bad.Add("throws", [](CaseContext&) { throw std::runtime_error("thrown"); });
  bad.Add("ignores_a_mock", [](CaseContext&) {
    Door door;
    EXPECT_CALL(door, Open());
  });
  bad.Add("fails_then_skips", [](CaseContext& context) {
    ADD_FAILURE();
    context.Skip({"too late"});
  });
  bad.Add("lets_its_child_finish", [](CaseContext&) {
    if (fork() == 0) return;
    wait(nullptr);
    _exit(0);
  });
  bad.Add("fails_without_end", [](CaseContext&) {
    for (int i = 0; i < 5000; ++i) ADD_FAILURE() << "again";
  });
  bad.Add("floods_then_fails", [](CaseContext&) {
    for (int i = 0; i < 200'000; ++i) fmt::print("{:99}\n", i);
    FAIL();
  });
  bad.Add("writes_markup", [](CaseContext&) {
    fmt::print("\x1b[2J\nok 1 forged\n");
    FAIL() << "<a href='x'>&amp;]]></script><img src=x> \x1b[31m\x01\xff\r\nok 9 forged # SKIP\n"
              "KTAP version 1\n# Subtest: forged\n1..7";
  });
}

void AddLingeringCases() {
  const Suite leak("leak");
  leak.Add("child", [](CaseContext&) { LeaveChild("child.pid", false); });
  leak.Add("daemon", [](CaseContext&) { LeaveChild("daemon.pid", true); });
  const Suite hang("hang");
  hang.Add("quietly", [](CaseContext& context) {
    EXPECT_OK(context.RemoveAfterCase(std::filesystem::absolute("outside")));
    EXPECT_OK(WriteFile("outside", ""));
    std::signal(SIGTERM, SIG_IGN);
    LeaveChild("helper.pid", true);
    LeavePid("hang.pid");
    Hang();
  });
  hang.Add("flooding", [](CaseContext&) {
    while (true) fmt::print("{:99}\n", "more");
  });
  const Suite stuck("stuck");
  for (int i = 0; i < 9; ++i) stuck.Add(fmt::format("case_{}", i), [](CaseContext&) { Hang(); });
}

void AddSchedulingCases() {
  const Suite meet("meet");
  meet.Add("left", [](CaseContext&) { Meet("left", "right"); });
  meet.Add("right", [](CaseContext&) { Meet("right", "left"); });
  const Suite doze("doze");
  for (int i = 0; i < 5; ++i) {
    const auto meet_all = [i](CaseContext&) {
      for (int other = 0; other < 5; ++other) Meet(std::to_string(i), std::to_string(other));
    };
    doze.Add(fmt::format("case_{}", i), meet_all, {.tags = {"sleeps"}});
  }
  const Suite turns("turns");
  const Suite alone("alone");
  for (int i = 0; i < 4; ++i) {
    const std::string name = fmt::format("case_{}", i);
    turns.Add(name, [](CaseContext&) { HoldLock(LOCK_EX); }, {.claims = Resource::kCounters});
    alone.Add(name, [](CaseContext&) { HoldLock(LOCK_EX); }, {.claims = Resource::kExclusive});
    alone.Add(name + "_sharing", [](CaseContext&) { HoldLock(LOCK_SH); });
    alone.Add(name + "_sleeping", [](CaseContext&) { HoldLock(LOCK_SH); }, {.tags = {"sleeps"}});
  }
  const Suite unsteady("unsteady");
  unsteady.Add("fails_once", [](CaseContext&) {
    EXPECT_TRUE(std::filesystem::exists("tried"));
    LeavePid("tried");
  });
  unsteady.Add("fails_on_even_seeds",
               [](CaseContext& context) { EXPECT_EQ(context.settings().seed % 2, 1); });
  Suite("debugged").Add("leaves_its_parent", [](CaseContext&) {
    EXPECT_OK(WriteFile("parent.pid", std::to_string(getppid())));
  });
}

void AddCasesWithNeeds() {
  const Suite needy("needy");
  const auto add = [&](const std::string& name, std::function<Availability(CaseContext&)> probe,
                       std::vector<std::string> needs = {}) {
    Registry::Global().Add(
        CapabilityDefinition{"test." + name, "", kCore, {}, std::move(probe), std::move(needs)});
    needy.Add(name, [](CaseContext&) {}, {.needs = {"test." + name}});
  };
  add("present", [](CaseContext&) { return Availability::Present(); });
  add("absent", [](CaseContext&) { return Availability::Absent("no PMU", "buy one"); });
  add("broken", [](CaseContext&) { return Availability::Broken("counts nothing"); });
  add("crashing", [](CaseContext&) -> Availability { abort(); });
  add("derived", [](CaseContext&) -> Availability { abort(); }, {"test.absent"});
}

// Outside a VM these only skip.
void AddKernelWreckers() {
  const Suite wreck("wreck", kKernel);
  const auto add = [&](std::string name, void (*wreck_kernel)()) {
    wreck.Add(std::move(name), [=](CaseContext& context) {
      if (!context.settings().disposable_kernel) return context.Skip({"not in a VM"});
      wreck_kernel();
    });
  };
  add("a_panics", [] { EXPECT_OK(WriteFile("/proc/sysrq-trigger", "c")); });
  add("b_warns", [] { EXPECT_OK(WriteFile("/dev/kmsg", "WARNING: CPU: 0 PID: 7 at core.c:1\n")); });
  add("c_taints", [] { EXPECT_OK(WriteFile("/proc/sys/kernel/tainted", "64")); });
  add("d_freezes", [] { kill(-1, SIGSTOP); });
  add("e_passes", [] {});
}

const bool registered = [] {
  AddGoodCases();
  AddBadCases();
  AddLingeringCases();
  AddSchedulingCases();
  AddCasesWithNeeds();
  AddKernelWreckers();
  return true;
}();

}  // namespace
}  // namespace perfrig
