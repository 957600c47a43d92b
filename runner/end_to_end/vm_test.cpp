// --kernel. The tests that boot need a kernel with SysRq, named by PERFRIG_TEST_KERNEL; ci/test-vm
// provides one.

#include <filesystem>

#include "runner/end_to_end/misbehaving_run.h"

namespace perfrig {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

using KernelOption = MisbehavingRun;

TEST_F(KernelOption, WhatIsNoKernelIsRefused) {
  EXPECT_EQ(Run({"wreck", "--kernel", "absent"}), 2);
  EXPECT_EQ(Run({"wreck", "--kernel", ""}), 2);
  EXPECT_EQ(Run({"wreck", "--kernel", box_.Write("notes", "hello")}), 2);
  EXPECT_THAT(printed_.err, HasSubstr("notes: not an x86-64 bzImage or an arm64 Image"));
  EXPECT_EQ(Run({"wreck", "--kernel", BuiltProgram()}), 2);
  EXPECT_THAT(printed_.err, HasSubstr("not vmlinux"));
}

TEST_F(KernelOption, AKilledRunnerLeavesNoFile) {
  if (!IsStatic() || Environment::OfThisMachine().platform.architecture != "x86_64") {
    GTEST_SKIP() << "needs a static perfrig for x86-64";
  }
  std::string image(0x300, '\0');
  image.replace(0x202, 4, "HdrS").replace(0x236, 1, "\x01");
  box_.Write("bzImage", image);
  Script("bin/qemu-system-x86_64", "kill -KILL $PPID");
  std::filesystem::create_directory(box_.Path("tmp"));
  std::vector<std::string> argv = Argv("run", {"wreck", "--kernel", "bzImage"});
  argv.insert(argv.begin(), {"env", "PATH=" + box_.Path("bin"), "TMPDIR=" + box_.Path("tmp")});
  EXPECT_EQ(box_.Run(argv).exit_code, -1);
  EXPECT_TRUE(std::filesystem::is_empty(box_.Path("tmp")));
}

class Vm : public MisbehavingRun {
 protected:
  void SetUp() override {
    if (kernel_ == nullptr) GTEST_SKIP() << "PERFRIG_TEST_KERNEL names no kernel";
  }

  int Boot(std::vector<std::string> words) {
    words.insert(words.end(), {"--kernel", kernel_, "--accel", "tcg"});
    return Run(std::move(words));
  }

  const char* kernel_ = getenv("PERFRIG_TEST_KERNEL");
};

TEST_F(Vm, TroubleIsPinnedOnItsCaseAndTheRestStillRun) {
  EXPECT_EQ(Boot({"wreck", "risky", "--timeout", "10"}), 1);
  EXPECT_EQ(Outcome("risky.pokes/kernel"), "pass: ");
  EXPECT_EQ(Outcome("wreck.a_panics/kernel"), "crash: the kernel panicked");
  EXPECT_THAT(printed_.out, HasSubstr("Kernel panic - not syncing: sysrq triggered crash"));
  EXPECT_THAT(Outcome("wreck.b_warns/kernel"),
              AllOf(StartsWith("fail: the kernel warned"), HasSubstr("core.c:1")));
  EXPECT_EQ(Outcome("wreck.c_taints/kernel"), "fail: the kernel gained taint 0x40");
  EXPECT_EQ(Outcome("wreck.d_freezes/kernel"), "timeout: the kernel hung");
  EXPECT_EQ(Outcome("wreck.e_passes/kernel"), "pass: ");
}

TEST_F(Vm, AKernelThatDoesNotBootGivesNoVerdict) {
  EXPECT_EQ(Boot({"wreck.e_passes", "--append", "rdinit=/absent"}), 3);
  EXPECT_THAT(printed_.out, AllOf(HasSubstr("did not boot"), HasSubstr("Kernel panic")));
}

TEST_F(Vm, TheUsersFixturesTravelAlong) {
  box_.Write("all.yaml", "include: parts/known.yaml");
  box_.Write("parts/known.yaml",
             "known:\n- {case: wreck.c_taints/kernel, when: {}, reason: old,\n"
             "   wrong: the kernel gained taint 0x40}");
  EXPECT_EQ(Boot({"wreck.c_taints", "--fixtures", "all.yaml"}), 0) << printed_.out;
}

}  // namespace
}  // namespace perfrig
