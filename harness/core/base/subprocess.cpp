#include "harness/core/base/subprocess.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>

#include "harness/core/base/file_descriptor.h"

namespace perfrig {
namespace {

constexpr size_t kOutputLimit = size_t{1} << 30;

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

// Closes the pipe at its end.
Result<void> Drain(FileDescriptor& pipe, std::string& into) {
  std::array<std::byte, 1 << 16> buffer;
  const size_t count = PERFRIG_TRY(ReadSome(pipe.get(), buffer));
  if (count == 0) pipe.Close();
  if (into.size() + count > kOutputLimit) return Fail("printed more than {} bytes", kOutputLimit);
  into += AsText({buffer.data(), count});
  return {};
}

Result<ProgramOutput> Converse(Subprocess& child, FileDescriptor in, FileDescriptor out,
                               FileDescriptor err, const RunOptions& options) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  std::string_view input = options.input;
  ProgramOutput output;
  while (out.valid() || err.valid()) {
    if (input.empty()) in.Close();
    int wait_ms = -1;
    if (options.timeout) {
      const auto left = *options.timeout - (Clock::now() - start);
      wait_ms = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
      if (wait_ms <= 0) return Fail("still running after {} s", options.timeout->count() / 1e3);
    }
    std::array<pollfd, 3> fds = {{{in.get(), POLLOUT}, {out.get(), POLLIN}, {err.get(), POLLIN}}};
    if (poll(fds.data(), fds.size(), wait_ms) < 0 && errno != EINTR) return FailErrno("poll");
    if (fds[0].revents != 0) {
      const std::string_view piece = input.substr(0, PIPE_BUF);
      PERFRIG_TRY(WriteAll(in.get(), piece));
      input.remove_prefix(piece.size());
    }
    if (fds[1].revents != 0) PERFRIG_TRY(Drain(out, output.out));
    if (fds[2].revents != 0) PERFRIG_TRY(Drain(err, output.err));
  }
  in.Close();
  output.status = child.Wait();
  return output;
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
  // The input's read end stays open here, so that a child that stops reading causes no SIGPIPE.
  Pipe in = PERFRIG_TRY(Pipe::Create());
  Pipe out = PERFRIG_TRY(Pipe::Create());
  Pipe err = PERFRIG_TRY(Pipe::Create());
  Subprocess child = PERFRIG_TRY(
      Subprocess::Start(program, {in.read_end.get(), out.write_end.get(), err.write_end.get()}));
  out.write_end.Close();
  err.write_end.Close();
  return InContext(program.argv[0],
                   Converse(child, std::move(in.write_end), std::move(out.read_end),
                            std::move(err.read_end), options));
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
