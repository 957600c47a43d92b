// A supervisor process, as the runner sees it. It runs one job after another, each in a new child,
// and whatever a job does, the outcome is one result.
//
// A worker is a fork of the runner, so it is told which job to run by that job's address. It lasts
// because a fork costs time in proportion to the catalog, and then only one is needed for each job.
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

class JobWorker {
 public:
  static Result<std::unique_ptr<JobWorker>> Fork();

  // Cancels any job, waits for its processes to go, and removes the folder.
  ~JobWorker();

  // The job must have stood at this address, unchanged, since before Fork(), and stay until its
  // end.
  void Start(const Job& job);
  // What to wait on before calling Read().
  std::array<pollfd, 3> Waits() const;
  // Takes what has arrived, without blocking. Returns the result once the job is over.
  std::optional<CaseResult> Read();

  // Where the last job's own files are, if it made any.
  std::string files() const { return folder_ / "files"; }
  // Readies the worker for another job. False if something of the last one may be left.
  bool Reset();

 private:
  explicit JobWorker(TempFolder folder) : folder_(std::move(folder)) {}

  [[noreturn]] void Serve(Pid runner) const;
  CaseResult Conclude(const std::optional<Ending>& ending);

  TempFolder folder_;
  Pid pid_ = Pid::kNone;
  FileDescriptor job_pipe_;
  FileDescriptor event_pipe_;
  FileDescriptor output_pipe_;
  FileDescriptor ending_pipe_;

  const Job* job_ = nullptr;
  Stopwatch watch_;
  std::string events_;
  std::string output_;
  std::string ending_;
  bool ended_cleanly_ = false;
};

}  // namespace perfrig
