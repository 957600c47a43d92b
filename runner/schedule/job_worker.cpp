#include "runner/schedule/job_worker.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "harness/core/base/subprocess.h"
#include "harness/suite/reused_folder.h"
#include "runner/results/printable.h"
#include "runner/results/results_json.h"

namespace perfrig {
namespace {

constexpr size_t kKeptOutput = 8 << 10;
constexpr size_t kKeptEvents = 64 << 20;

// Takes at most a pipe's worth, so that a flood cannot starve the other jobs, and keeps the last
// `limit` bytes or so. Closes the pipe at its end.
void Take(FileDescriptor& pipe, std::string& into, size_t limit) {
  if (!pipe.valid()) return;
  std::array<std::byte, 1 << 16> buffer;
  const Result<size_t> count = ReadSome(pipe.get(), buffer);
  if (count && *count == 0) pipe.Close();
  into += AsText({buffer.data(), count.value_or(0)});
  if (into.size() > 2 * limit) into.erase(0, into.size() - limit);
}

Result<Pipe> NonBlockingPipe() {
  Pipe pipe = PERFRIG_TRY(Pipe::Create());
  fcntl(pipe.read_end.get(), F_SETFL, O_NONBLOCK);
  return pipe;
}

// A worker's descriptors after the standard streams. A job keeps only the first.
constexpr int kEventFd = 3;
constexpr int kJobFd = 4;
constexpr int kEndingFd = 5;

// Makes `fds` the process's descriptors 0, 1, 2..., and closes all others.
void KeepOnly(std::vector<int> fds) {
  const int count = static_cast<int>(fds.size());
  for (int& fd : fds) fd = fcntl(fd, F_DUPFD, count);
  for (int fd = 0; fd < count; ++fd) dup3(fds[fd], fd, fd > STDERR_FILENO ? O_CLOEXEC : 0);
  closefrom(count);
}

void RunAndReport(const Job& job, const std::string& folder) {
  const auto send = [&](const RunEvent& event) {
    std::ignore = WriteAll(kEventFd, ToJsonLine(event));
  };
  const pid_t self = getpid();
  CaseResult result = RunJob(job, folder, [&](CaseFailure failure) { send({.failure = failure}); });
  // A child of the case that strays out of the body must not speak for it.
  if (getpid() == self) send({.result = std::move(result)});
}

// What went wrong around the case's own assertions, if anything.
std::optional<std::pair<Status, std::string>> Trouble(const Job& job,
                                                      const std::optional<Ending>& ending,
                                                      bool reached_end) {
  if (!ending) return {{Status::kCrash, "the case's supervisor was killed"}};
  switch (ending->cause) {
    case Ending::Cause::kTimedOut:
      return {{Status::kTimeout, fmt::format("still running after {} s", job.timeout)}};
    case Ending::Cause::kCancelled:
      return {{Status::kError, "cancelled by a signal"}};
    case Ending::Cause::kNotStarted:
      return {{Status::kError, FailErrno("cannot fork", ending->status).value().message}};
    case Ending::Cause::kEnded:
      break;
  }
  if (const ExitStatus status(ending->status); !status.ok() || !reached_end) {
    return {{Status::kCrash, "ended early with " + status.ToString()}};
  }
  if (ending->strays == 0) return std::nullopt;
  return {{Status::kFail, fmt::format("left {} running process(es) behind", ending->strays)}};
}

}  // namespace

Result<std::unique_ptr<JobWorker>> JobWorker::Fork() {
  std::unique_ptr<JobWorker> worker(new JobWorker(PERFRIG_TRY(TempFolder::Create())));
  Pipe jobs = PERFRIG_TRY(Pipe::Create());
  Pipe events = PERFRIG_TRY(NonBlockingPipe());
  Pipe output = PERFRIG_TRY(NonBlockingPipe());
  Pipe ending = PERFRIG_TRY(NonBlockingPipe());
  const Pid runner{getpid()};
  std::fflush(nullptr);
  const pid_t pid = fork();
  if (pid < 0) return FailErrno("cannot fork");
  if (pid == 0) {
    KeepOnly({open("/dev/null", O_RDONLY), output.write_end.get(), output.write_end.get(),
              events.write_end.get(), jobs.read_end.get(), ending.write_end.get()});
    worker->Serve(runner);
  }
  worker->pid_ = Pid{pid};
  worker->job_pipe_ = std::move(jobs.write_end);
  worker->event_pipe_ = std::move(events.read_end);
  worker->output_pipe_ = std::move(output.read_end);
  worker->ending_pipe_ = std::move(ending.read_end);
  return worker;
}

void JobWorker::Serve(Pid runner) const {
  setenv("TMPDIR", folder_.path().c_str(), 1);
  const Job* job = nullptr;
  for (bool serving = BecomeSupervisor(runner);
       serving && ReadSome(kJobFd, std::as_writable_bytes(std::span(&job, 1))).value_or(0) != 0;) {
    const Ending ending = Supervise(job->timeout, [&] {
      close(kJobFd);
      close(kEndingFd);
      RunAndReport(*job, files());
    });
    RemoveFilesOutside(files());
    serving = WriteAll(kEndingFd, std::as_bytes(std::span(&ending, 1))).has_value();
  }
  // The runner may have been killed.
  std::error_code ignored;
  std::filesystem::remove_all(folder_.path(), ignored);
  ExitForkedProcess();
}

JobWorker::~JobWorker() {
  if (pid_ == Pid::kNone) return;
  job_pipe_.Close();
  kill(Raw(pid_), SIGTERM);
  kill(Raw(pid_), SIGCONT);
  TEMP_FAILURE_RETRY(waitpid(Raw(pid_), nullptr, 0));
}

void JobWorker::Start(const Job& job) {
  job_ = &job;
  watch_ = {};
  // A worker that is gone shows in Read().
  std::ignore = WriteAll(job_pipe_.get(), std::as_bytes(std::span(&job_, 1)));
}

bool JobWorker::Reset() {
  events_.clear();
  output_.clear();
  ending_.clear();
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder_.path(), error), end;
       entry != end && !error;) {
    if (entry->path() != ReusedFolder(files())) std::filesystem::remove_all(entry->path(), error);
    if (!error) entry.increment(error);
  }
  return ended_cleanly_ && !error;
}

std::array<pollfd, 3> JobWorker::Waits() const {
  return {
      {{event_pipe_.get(), POLLIN}, {output_pipe_.get(), POLLIN}, {ending_pipe_.get(), POLLIN}}};
}

std::optional<CaseResult> JobWorker::Read() {
  // The ending first: once it is here, the other two pipes hold all that they ever will.
  Take(ending_pipe_, ending_, sizeof(Ending));
  Take(event_pipe_, events_, kKeptEvents);
  Take(output_pipe_, output_, kKeptOutput);
  if (ending_.size() < sizeof(Ending)) {
    return ending_pipe_.valid() ? std::nullopt : std::optional(Conclude(std::nullopt));
  }
  Ending ending;
  std::memcpy(static_cast<void*>(&ending), ending_.data(), sizeof ending);
  return Conclude(ending);
}

CaseResult JobWorker::Conclude(const std::optional<Ending>& ending) {
  std::optional<CaseResult> reported;
  std::vector<CaseFailure> failures;
  for (const auto line : absl::StrSplit(events_, '\n', absl::SkipEmpty())) {
    Result<RunEvent> event = ParseEvent({line.data(), line.size()});
    if (!event) failures.push_back({job_->location, "the case wrote over its own report"});
    if (event && event->failure) failures.push_back(std::move(*event->failure));
    if (event && event->result) reported = std::move(event->result);
  }
  const auto trouble = Trouble(*job_, ending, reported.has_value());
  ended_cleanly_ = !trouble;
  CaseResult result = std::move(reported).value_or(CaseResult{.id = job_->id});
  for (CaseFailure& failure : failures) AddFailure(result, Status::kFail, std::move(failure));
  if (trouble) AddFailure(result, trouble->first, {job_->location, trouble->second});
  if (IsFailure(result.status)) {
    result.output =
        Printable(output_.substr(output_.size() - std::min(output_.size(), kKeptOutput)));
  }
  result.seconds = watch_.seconds();
  return result;
}

}  // namespace perfrig
