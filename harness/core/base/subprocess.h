// Other programs, started from an argument vector and never through a shell.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/base/ids.h"
#include "harness/core/base/result.h"

namespace perfrig {

struct Program {
  std::vector<std::string> argv;  // argv[0] is looked up on this process's PATH.
  std::optional<std::vector<std::string>> environment;  // "NAME=value"; by default, our own.
  std::string folder;                                   // By default, the current one.
};

// How a process ended, from a wait(2) status.
class ExitStatus {
 public:
  explicit ExitStatus(int wait_status = 0) : wait_status_(wait_status) {}

  bool ok() const { return wait_status_ == 0; }
  std::optional<int> code() const;
  std::optional<int> signal() const;
  // "exit status 1", or "signal 11 (Segmentation fault)".
  std::string ToString() const;

 private:
  int wait_status_;
};

// Descriptors for a child's standard streams. One that is left out is /dev/null.
struct StandardStreams {
  int in = -1;
  int out = -1;
  int err = -1;
};

// A running program. It is killed and reaped with this object, and dies with the calling thread.
class Subprocess {
 public:
  // Runs while the new process is held just before its exec. An error ends that process.
  using BeforeExec = std::function<Result<void>(Pid)>;

  // A program that cannot be executed is an error.
  static Result<Subprocess> Start(const Program& program, StandardStreams streams,
                                  const BeforeExec& before_exec = {});

  Subprocess(Subprocess&& other) noexcept : pid_(std::exchange(other.pid_, Pid::kNone)) {}
  Subprocess& operator=(Subprocess&&) = delete;
  ~Subprocess();

  Pid pid() const { return pid_; }
  void Signal(int signal) const;
  // Whether Wait() would return at once.
  bool Ended() const;
  // Call once.
  ExitStatus Wait();

 private:
  explicit Subprocess(Pid pid) : pid_(pid) {}

  Pid pid_;
};

struct RunOptions {
  std::string_view input;  // Fed to standard input, through a pipe.
  std::optional<std::chrono::milliseconds> timeout;
};

struct ProgramOutput {
  ExitStatus status;
  std::string out;
  std::string err;
};

// Runs a program until it closes its output and ends. A failing exit status is not an error; a
// timeout is, and so is more than 1 GiB of output.
Result<ProgramOutput> RunProgram(const Program& program, const RunOptions& options = {});

// The executable that `name` stands for: itself if it has a slash, or else the first on PATH.
std::optional<std::string> FindProgram(const std::string& name);

}  // namespace perfrig
