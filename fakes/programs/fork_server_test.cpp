// The served program is the shell, which can say what it was started with.
#include "fakes/programs/fork_server.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <iterator>
#include <sstream>

#include "fakes/programs/mock_program.h"
#include "harness/core/base/files.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using testing::HasSubstr;

// Leaves a process in a session of its own, and prints its pid.
constexpr const char* kDetach = "setsid sleep 1000 >&- 2>&- & echo $!";

Program Shell(const std::string& script) {
  return {{"/bin/sh", "-c", script}, {{"PATH=/usr/bin:/bin"}}};
}

Result<std::unique_ptr<ForkServer>> ServeShell(EventsGoTo events = EventsGoTo::kHost) {
  return ForkServer::Start(Shell("exit"), events);
}

bool IsForked(Program shell = Shell("")) {
  shell.argv[2] = "echo $PPID";
  return std::stoi(RunTool(shell).value().out) != getpid();
}

// A zombie does not count: it may be init's to reap.
bool Runs(pid_t pid) {
  return ReadFile(fmt::format("/proc/{}/stat", pid)).value_or(") Z").find(") Z") ==
         std::string::npos;
}

// The test's own time limit ends a wait that is in vain.
void AwaitEnd(pid_t pid) {
  while (Runs(pid)) usleep(1000);
}

class ForkServerTest : public testing::Test {
 protected:
  void SetUp() override {
    if (access("/proc/thread-self/children", R_OK) != 0) GTEST_SKIP() << "no CONFIG_PROC_CHILDREN";
  }
};

TEST_F(ForkServerTest, AForkCannotBeToldFromAnExec) {
  FileDescriptor stray(open("/dev/null", O_RDONLY));
  const auto server = ASSERT_OK(ServeShell());
  stray.Close();
  const rlimit no_core_file = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  Program shell = Shell(R"(printf '[%s]' "$0" "$@"; pwd; env; cat - /proc/$$/limits; ls /proc/$$/fd
      cut -d' ' -f2,5,6 /proc/$$/stat; echo to stderr >&2
      exec grep -E '^(Sig[BI]|Cpus_allowed:|Seccomp:)' /proc/self/status)");
  shell.argv.insert(shell.argv.end(), {"zero", "", "two words"});
  shell.environment->push_back("ONLY=here");
  shell.folder = "/usr";
  const ProgramOutput executed = ASSERT_OK(RunProgram(shell, {"input\n"}));
  ASSERT_THAT(executed.out, HasSubstr("[zero][][two words]/usr\n"));
  // Some of them go to a keeper that has served before.
  for (int i = 0; i < 3; ++i) {
    const ProgramOutput forked = ASSERT_OK(RunTool(shell, "input\n"));
    EXPECT_EQ(forked.out, executed.out);
    EXPECT_EQ(forked.err, "to stderr\n");
  }
  EXPECT_TRUE(IsForked(shell));
  EXPECT_EQ(ASSERT_OK(RunTool(Shell("exit 3"))).status.code(), 3);
  EXPECT_EQ(ASSERT_OK(RunTool(Shell("kill -PIPE $$"))).status.signal(), SIGPIPE);
}

TEST_F(ForkServerTest, OnlyAForkForTheMockKernelSeesItsMachine) {
  const auto plain = ASSERT_OK(ServeShell());
  const auto on_mock = ASSERT_OK(ServeShell(EventsGoTo::kMockKernel));
  const Program shell = Shell(fmt::format(
      "read last </sys/devices/system/cpu/cpu6/topology/core_id && cat /sys/kernel/notes | "
      "grep -q mock && [ $PPID != {} ] && exit $last",
      getpid()));
  EXPECT_EQ(ASSERT_OK(RunOnMock({.hardware = {.cpus = 7}}, shell, {})).code(), 6);
  EXPECT_EQ(ASSERT_OK(RunTool(Shell("grep -c 'xp .*memfd:perfrig' /proc/$$/maps"))).out, "1\n");
}

TEST_F(ForkServerTest, WhatItCannotServeIsExecuted) {
  auto server = ASSERT_OK(ServeShell());
  ASSERT_TRUE(IsForked());
  for (const std::string& variable :
       {std::string("LD_LIBRARY_PATH=/"), "LONG=" + std::string(70'000, 'x')}) {
    Program shell = Shell("");
    shell.environment->push_back(variable);
    EXPECT_FALSE(IsForked(shell));
  }
  Program lost = Shell("");
  lost.folder = "/absent";
  EXPECT_EQ(ErrnoOf(RunTool(lost)), ENOENT);
  server.reset();
  EXPECT_FALSE(IsForked());
}

TEST_F(ForkServerTest, AnotherUserIsNotServed) {
  const auto server = ASSERT_OK(ServeShell());
  ASSERT_TRUE(IsForked());
  constexpr uid_t kNobody = 65534;
  if (geteuid() != 0 || seteuid(kNobody) != 0) GTEST_SKIP() << "needs to change its user";
  Program shell = Shell("");
  shell.folder = "/";
  EXPECT_FALSE(IsForked(shell));
  ASSERT_EQ(seteuid(0), 0);
}

TEST_F(ForkServerTest, AScriptGetsNoServer) {
  const TempFolder folder = ASSERT_OK(TempFolder::Create());
  ASSERT_OK(WriteFile(folder / "script", "#!/bin/sh\n"));
  EXPECT_THAT(
      ErrorOf(ForkServer::Start({{folder / "script"}, Shell("").environment}, EventsGoTo::kHost)),
      HasSubstr("ELF file"));
}

TEST_F(ForkServerTest, WhatAProgramLeavesBehindLivesAsLongAsAChildOfTheClient) {
  const auto server = ASSERT_OK(ServeShell());
  const pid_t stray = std::stoi(ASSERT_OK(RunTool(Shell(kDetach))).out);
  EXPECT_TRUE(IsForked());
  ASSERT_TRUE(Runs(stray));
  const std::string children = ASSERT_OK(ReadFile("/proc/thread-self/children"));
  const pid_t stand_in = std::stoi(children.substr(children.find(' ')));  // After the server.
  kill(stand_in, SIGKILL);
  waitpid(stand_in, nullptr, 0);
  AwaitEnd(stray);
}

TEST_F(ForkServerTest, AKilledOwnerLeavesNoProcess) {
  Pipe pids = ASSERT_OK(Pipe::Create());
  const pid_t owner = fork();
  if (owner == 0) {
    const auto server = ServeShell();
    // The stray, the program, its keeper and the server, in one write.
    const Program shell = Shell(fmt::format(
        "echo $({}) $$ $PPID $(cut -d' ' -f4 /proc/$PPID/stat); exec sleep 1000", kDetach));
    ToolProcess::Start(shell, EventsGoTo::kHost, {.out = pids.write_end.get()}).value().Wait();
    _exit(1);
  }
  pids.write_end.Close();
  std::array<char, 100> line{};
  ASSERT_OK(ReadSome(pids.read_end.get(), std::as_writable_bytes(std::span(line))));
  kill(owner, SIGKILL);
  waitpid(owner, nullptr, 0);
  std::istringstream words(line.data());
  const std::vector<pid_t> processes{std::istream_iterator<pid_t>(words), {}};
  ASSERT_EQ(processes.size(), 4);
  ASSERT_NE(processes[2], owner);
  for (const pid_t pid : processes) AwaitEnd(pid);
}

}  // namespace
}  // namespace perfrig
