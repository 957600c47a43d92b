#include "runner/measure/observed_run.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

namespace perfrig {
namespace {

constexpr int kSignalExitBase = 128;

Result<FileDescriptor> RouteSignals() {
  // Inherited as ignored, it would make the program vanish without a status.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&signals, number);
  // Under nohup, a hang-up stays ignored.
  struct sigaction hang_up {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  FileDescriptor fd(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!fd.valid()) return FailErrno("signalfd");
  for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return fd;
}

// Each event takes a descriptor for each CPU and thread.
void RaiseDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Result<ObservedRun> ObservedRun::Start(const std::vector<std::string>& argv, int program_output,
                                       const Subprocess::BeforeExec& prepare) {
  ObservedRun run(PERFRIG_TRY(RouteSignals()));
  // After the fork, so that the program keeps the limit that it would have had.
  const auto prepare_with_room = [&](Pid pid) {
    RaiseDescriptorLimit();
    return prepare(pid);
  };
  if (argv.empty()) {
    PERFRIG_TRY(prepare_with_room(Pid::kNone));
  } else {
    run.program_.emplace(PERFRIG_TRY(Subprocess::Start(
        {argv}, {STDIN_FILENO, program_output, STDERR_FILENO}, prepare_with_room)));
  }
  return run;
}

void ObservedRun::Sleep(int milliseconds) const {
  pollfd entry{.fd = fd(), .events = POLLIN};
  poll(&entry, 1, milliseconds);
}

bool ObservedRun::TakeSignals() {
  bool stop = false;
  for (signalfd_siginfo info{}; read(fd(), &info, sizeof info) > 0;) {
    if (info.ssi_signo == SIGCHLD) continue;
    interruption_ = static_cast<int>(info.ssi_signo);
    stop = true;
  }
  return stop;
}

bool ObservedRun::Over() {
  TakeSignals();
  return interrupted() || (program_ && program_->Ended());
}

ExitCode ObservedRun::End() {
  const bool cut_short = program_ && !program_->Ended();
  if (cut_short) program_->Signal(SIGTERM);
  while (program_ && !program_->Ended()) {
    Sleep(-1);
    if (TakeSignals()) program_->Signal(SIGKILL);
  }
  const ExitStatus status = program_ ? program_->Wait() : ExitStatus();
  if (interrupted()) return static_cast<ExitCode>(kSignalExitBase + interruption_);
  if (cut_short) return ExitCode::kOk;
  if (!status.signal()) return static_cast<ExitCode>(*status.code());
  PrintNotice(fmt::format("the program ended with {}", status.ToString()));
  return static_cast<ExitCode>(kSignalExitBase + *status.signal());
}

void PrintNotice(std::string_view message) {
  std::ignore = WriteAll(STDERR_FILENO, fmt::format("perfrig: {}\n", message));
}

}  // namespace perfrig
