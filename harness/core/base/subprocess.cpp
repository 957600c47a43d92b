#include "harness/core/base/subprocess.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "harness/core/base/conversation.h"

namespace perfrig {
namespace {

std::vector<char*> NullTerminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// In the child, between fork and exec. posix_spawn would do, but it has no parent-death signal.
bool PrepareChild(const Program& program, StandardStreams streams) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGPIPE, SIG_DFL);
  int target = 0;
  for (const int fd : {streams.in, streams.out, streams.err}) {
    if (dup2(fd >= 0 ? fd : open("/dev/null", O_RDWR | O_CLOEXEC), target++) < 0) return false;
  }
  return program.folder.empty() || chdir(program.folder.c_str()) == 0;
}

// Runs `exec` in a child. Unless the parent has to act meanwhile, the child borrows its memory,
// since copying the page tables of a large process takes longer than most programs run.
[[gnu::noinline]] pid_t Launch(bool parent_acts_first, const std::function<void()>& exec) {
  const pid_t pid = parent_acts_first ? fork() : vfork();
  if (pid != 0) return pid;
  exec();
  _exit(127);
}

bool IsExecutable(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::optional<int> ExitStatus::code() const {
  return WIFEXITED(wait_status_) ? std::optional(WEXITSTATUS(wait_status_)) : std::nullopt;
}

std::optional<int> ExitStatus::signal() const {
  return WIFSIGNALED(wait_status_) ? std::optional(WTERMSIG(wait_status_)) : std::nullopt;
}

std::string ExitStatus::ToString() const {
  if (const auto number = signal()) {
    return fmt::format("signal {} ({})", *number, strsignal(*number));
  }
  return fmt::format("exit status {}", code().value_or(0));
}

Result<Subprocess> Subprocess::Start(const Program& program, StandardStreams streams,
                                     const BeforeExec& before_exec) {
  if (program.argv.empty()) return Fail("no program to run");
  const std::vector<char*> argv = NullTerminated(program.argv);
  const auto environment =
      program.environment ? NullTerminated(*program.environment) : std::vector<char*>();
  Pipe exec_error = PERFRIG_TRY(Pipe::Create());
  Pipe gate = before_exec ? PERFRIG_TRY(Pipe::Create()) : Pipe();
  const pid_t pid = Launch(before_exec != nullptr, [&] {
    std::byte go{};
    if (before_exec) gate.write_end.Close();
    if (PrepareChild(program, streams) &&
        (!before_exec || read(gate.read_end.get(), &go, 1) == 1)) {
      execvpe(argv[0], argv.data(), program.environment ? environment.data() : environ);
    }
    const int error = errno;
    std::ignore = write(exec_error.write_end.get(), &error, sizeof error);
  });
  if (pid < 0) return FailErrno("fork");
  Subprocess child{Pid{pid}};
  exec_error.write_end.Close();
  if (before_exec) {
    PERFRIG_TRY(before_exec(child.pid()));
    PERFRIG_TRY(WriteAll(gate.write_end.get(), "!"));
  }
  int error = 0;
  if (PERFRIG_TRY(
          ReadSome(exec_error.read_end.get(), std::as_writable_bytes(std::span(&error, 1))))) {
    return FailErrno("cannot run " + program.argv[0], error);
  }
  return child;
}

Subprocess::~Subprocess() {
  if (pid_ == Pid::kNone) return;
  Signal(SIGKILL);
  Wait();
}

void Subprocess::Signal(int signal) const {
  if (pid_ != Pid::kNone) kill(Raw(pid_), signal);
}

bool Subprocess::Ended() const {
  siginfo_t info{};
  return waitid(P_PID, Raw(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

ExitStatus Subprocess::Wait() {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(Raw(pid_), &status, 0));
  pid_ = Pid::kNone;
  return ExitStatus(status);
}

Result<ProgramOutput> RunProgram(const Program& program, const RunOptions& options) {
  Conversation conversation = PERFRIG_TRY(Conversation::Create());
  Subprocess child = PERFRIG_TRY(Subprocess::Start(program, conversation.streams()));
  ProgramOutput output = PERFRIG_TRY(InContext(program.argv[0], conversation.Run(options)));
  output.status = child.Wait();
  return output;
}

std::optional<std::string> FindProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return IsExecutable(name) ? std::optional(name) : std::nullopt;
  }
  const char* path = getenv("PATH");
  for (const auto& folder :
       absl::StrSplit(std::string(path != nullptr ? path : ""), ':', absl::SkipEmpty())) {
    std::string candidate = std::string(folder) + '/' + name;
    if (IsExecutable(candidate)) return candidate;
  }
  return std::nullopt;
}

}  // namespace perfrig
