// A job that runs in processes of its own, as the runner sees it. Whatever the job does, the
// outcome is one result.
#pragma once

#include <poll.h>

#include <array>
#include <memory>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "runner/schedule/job.h"
#include "runner/schedule/stopwatch.h"
#include "runner/schedule/supervisor.h"

namespace perfrig {

class JobProcess {
 public:
  static Result<std::unique_ptr<JobProcess>> Start(const Job& job);

  // Cancels the job if it still runs, waits for its processes to go, and removes its folder.
  ~JobProcess();

  // What to wait on before calling Read().
  std::array<pollfd, 3> Waits() const;
  // Takes what has arrived, without blocking. Returns the result once the job is over.
  std::optional<CaseResult> Read();

  // Where the job's own files are, if it made any.
  std::string files() const { return folder_ / "files"; }

 private:
  JobProcess(const Job& job, TempFolder folder) : job_(job), folder_(std::move(folder)) {}

  [[noreturn]] void BecomeSupervisor(Pid runner, int events, int output, int ending) const;
  CaseResult Conclude(const std::optional<Ending>& ending) const;

  Job job_;
  TempFolder folder_;
  Stopwatch watch_;
  Pid supervisor_ = Pid::kNone;
  FileDescriptor event_pipe_;
  FileDescriptor output_pipe_;
  FileDescriptor ending_pipe_;
  std::string events_;
  std::string output_;
  std::string ending_;
};

}  // namespace perfrig
