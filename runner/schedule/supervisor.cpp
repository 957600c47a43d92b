#include "runner/schedule/supervisor.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <vector>

#include "harness/core/base/files.h"
#include "harness/core/base/text.h"
#include "runner/schedule/interruption.h"
#include "runner/schedule/stopwatch.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#ifdef PERFRIG_COVERAGE
extern "C" void __gcov_dump();
extern "C" void __gcov_reset();
#endif

namespace perfrig {
namespace {

// How long a process may take to finish dying. One that is stuck in the kernel never does.
constexpr double kGraceSeconds = 2;

sigset_t WatchedSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, SIGTERM);
  return signals;
}

// The signal that came, or -1.
int AwaitSignal(double seconds) {
  const sigset_t signals = WatchedSignals();
  const timespec step = {0, static_cast<long>(std::clamp(seconds, 0.0, 0.5) * 1e9)};
  return sigtimedwait(&signals, nullptr, &step);
}

// Only the parent reaps a process, so these ids cannot pass to others meanwhile.
std::vector<pid_t> Children() {
  std::vector<pid_t> children;
  const std::string ours = fmt::format("\nPPid:\t{}\n", getpid());
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    const auto pid = ParseUnsigned(entry->path().filename().native());
    if (pid && ReadFile(entry->path() / "status").value_or("").find(ours) != std::string::npos) {
      children.push_back(static_cast<pid_t>(*pid));
    }
  }
  return children;
}

// Reaps those that have ended, and says whether any is left.
bool AnyChildLives() {
  pid_t reaped = 0;
  while ((reaped = waitpid(-1, nullptr, WNOHANG | __WALL)) > 0) continue;
  return reaped == 0;
}

void KillDescendants() {
  for (const Stopwatch watch; AnyChildLives() && watch.seconds() < kGraceSeconds;) {
    for (const pid_t child : Children()) kill(child, SIGKILL);
    AwaitSignal(0.05);
  }
}

int CountStrays() {
  for (const Stopwatch watch; AnyChildLives(); AwaitSignal(0.05)) {
    if (watch.seconds() > kGraceSeconds) return std::max<int>(1, Children().size());
  }
  return 0;
}

Ending AwaitCase(pid_t child, double timeout_seconds) {
  const Stopwatch watch;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) != child) {
    const double left = timeout_seconds - watch.seconds();
    if (left <= 0 || AwaitSignal(left) == SIGTERM) {
      kill(-child, SIGKILL);
      return {left <= 0 ? Ending::Cause::kTimedOut : Ending::Cause::kCancelled};
    }
  }
  return {Ending::Cause::kEnded, status, CountStrays()};
}

void ForgetParentsCoverage() {
#ifdef PERFRIG_COVERAGE
  __gcov_reset();
#endif
}

[[noreturn]] void BecomeCase(const std::function<void()>& body) {
  ForgetParentsCoverage();
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_file = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  ReleaseInterruptions();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  body();
  std::fflush(nullptr);
#ifdef __SANITIZE_ADDRESS__
  __lsan_do_leak_check();  // It is an exit handler, and those do not run here.
#endif
  ExitForkedProcess();
}

}  // namespace

bool BecomeSupervisor(Pid runner) {
  ForgetParentsCoverage();
  const sigset_t signals = WatchedSignals();
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  // Out of the runner's group, a kill of that whole group leaves us to clean up.
  setpgid(0, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  return getppid() == Raw(runner) && !Interrupted();
}

Ending Supervise(double timeout_seconds, const std::function<void()>& body) {
  const pid_t child = fork();
  if (child < 0) return {Ending::Cause::kNotStarted, errno};
  if (child == 0) BecomeCase(body);
  setpgid(child, child);
  const Ending ending = AwaitCase(child, timeout_seconds);
  KillDescendants();
  return ending;
}

void ExitForkedProcess() {
#ifdef PERFRIG_COVERAGE
  __gcov_dump();
#endif
  _exit(0);
}

}  // namespace perfrig
