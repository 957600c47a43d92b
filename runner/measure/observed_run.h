// The span of time that `stat` or `record` observes: until its program ends, or Ctrl-C.
#pragma once

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/subprocess.h"
#include "runner/cli/command.h"

namespace perfrig {

class ObservedRun {
 public:
  // Calls `prepare` with the held program, or with Pid::kNone if `argv` is empty, and then lets the
  // program go. From now on signals only make fd() readable, and a write that cannot be done is an
  // error and not a signal.
  static Result<ObservedRun> Start(const std::vector<std::string>& argv, int program_output,
                                   const Subprocess::BeforeExec& prepare);

  // Readable when Over() may have changed.
  int fd() const { return signals_.get(); }
  // Sleeps until then, or for this long; a negative time is for ever.
  void Sleep(int milliseconds) const;

  // Whether the program has ended or the user has asked to stop.
  bool Over();
  bool interrupted() const { return interruption_ != 0; }

  // Asks a program that still runs to end, and waits for that or for another Ctrl-C. The code is
  // the program's own, or as in a shell 128 and the number of a signal.
  ExitCode End();

 private:
  explicit ObservedRun(FileDescriptor signals) : signals_(std::move(signals)) {}

  // Whether one of them asked to stop.
  bool TakeSignals();

  FileDescriptor signals_;
  std::optional<Subprocess> program_;
  int interruption_ = 0;
};

// On standard error, as "perfrig: MESSAGE".
void PrintNotice(std::string_view message);

}  // namespace perfrig
