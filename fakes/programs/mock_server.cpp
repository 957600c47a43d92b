#include "fakes/programs/mock_server.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>

namespace perfrig {
namespace {

using preload::Call;

constexpr uint64_t kMillisecond = 1'000'000;
// What a thread that counts itself does before it looks at its counters or stops them.
constexpr uint64_t kWorkBeforeLooking = 10 * kMillisecond;
constexpr uint64_t kLongestWork = 60'000 * kMillisecond;
// How long work waits for a reader that lets its ring fill up.
constexpr auto kPatience = std::chrono::seconds(2);
constexpr Address kHeap{0x1000'0000};

bool LooksOrStops(const preload::Request& request) {
  return request.call == Call::kRead ||
         (request.call == Call::kIoctl && request.arguments[0] == PERF_EVENT_IOC_DISABLE) ||
         (request.call == Call::kPrctl && request.arguments[0] == PR_TASK_PERF_EVENTS_DISABLE);
}

}  // namespace

MockServer::MockServer(const MockOptions& options, Listener listener)
    : options_(options),
      listener_(std::move(listener)),
      kernel_(options.hardware, options.faults, Pid{getpid()}),
      tasks_(kernel_.machine(),
             /*privileged=*/!options.paranoid && options.hardware.host.privileged) {
  // A tool goes by the level and by its real capabilities, so a privileged one is shown the lowest.
  const HostPolicy& host = options.hardware.host;
  kernel_.machine().sysctls().paranoid =
      options.paranoid.value_or(host.privileged ? -1 : host.paranoid);
  // This process is none of the machine's.
  kernel_.machine().Exit(kernel_.caller());
  if (options.delivered != nullptr) pipes_.CopyRecordsTo(*options.delivered);
}

size_t MockServer::ServeUntil(std::span<const int> descriptors) {
  while (true) {
    while (std::optional<Connection> connection = listener_.Next()) {
      // Whatever ended before this call was made must have ended for the call too.
      NoticeEndings();
      Begin(std::move(*connection));
    }
    NoticeEndings();
    const bool advanced = Advance();
    std::vector<pollfd> watched;
    for (const int fd : descriptors) watched.push_back({fd, POLLIN});
    for (const int fd : listener_.descriptors()) watched.push_back({fd, POLLIN});
    for (const int fd : tasks_.descriptors()) watched.push_back({fd, POLLIN});
    for (const int fd : pipes_.descriptors()) watched.push_back({fd, 0});
    // A reader moves its ring's tail without a word, so that has to be looked for.
    poll(watched.data(), watched.size(), jobs_.empty() ? -1 : advanced ? 0 : 1);
    for (size_t i = 0; i < descriptors.size(); ++i) {
      if (watched[i].revents != 0) return i;
    }
  }
}

void MockServer::NoticeEndings() {
  pipes_.CloseUnused();
  for (const Pid pid : tasks_.TakeEnded()) EndProcess(pid);
}

void MockServer::EndProcess(Pid pid) {
  jobs_.remove_if([&](const Job& job) { return job.connection.pid == pid; });
  tasks_.Exit(pid);
  Notify();
  pipes_.UnmapAll(pid);
}

// perf kills a workload that is still alive after its events have hung up.
void MockServer::Notify() { pipes_.Notify(/*may_hang_up=*/!tasks_.AnyOnTheWayOut()); }

bool MockServer::IsWatched(const MockTask& task, bool by_its_own_events) {
  return !kernel_.machine()
              .events()
              .Where([&](const MockEvent& event) {
                return event.enabled() &&
                       (event.task == &task || (event.task == nullptr && !by_its_own_events));
              })
              .empty();
}

void MockServer::Begin(Connection connection) {
  const preload::Request& request = connection.request;
  if (request.call == Call::kExit) {
    EndProcess(connection.pid);
    return connection.Answer({});
  }
  MockTask* task = tasks_.Adopt(Tid{request.tid});
  if (task == nullptr || task->pid != connection.pid) return connection.Answer({-ESRCH});
  std::vector<Step> steps = StepsBefore(connection, *task);
  if (steps.empty()) return Finish(connection);
  jobs_.push_back({std::move(connection), std::move(steps)});
}

std::vector<Step> MockServer::StepsBefore(const Connection& connection, MockTask& task) {
  const preload::Request& request = connection.request;
  if (request.call == Call::kStart) {
    pipes_.UnmapAll(task.pid);
    tasks_.Exec(task);
    Notify();
    StartedProgram program{.cpus = options_.hardware.cpus, .serial = workloads_};
    std::memcpy(static_cast<void*>(&program.landmarks), connection.data.data(),
                std::min(connection.data.size(), sizeof program.landmarks));
    std::vector<Step> steps = options_.workload(program);
    std::erase_if(steps, [&](const Step& step) {
      const MockTask* worker = step.task ? tasks_.Adopt(*step.task) : &task;
      return worker == nullptr || !IsWatched(*worker, /*by_its_own_events=*/false);
    });
    if (!steps.empty()) ++workloads_;
    return steps;
  }
  if (request.caller == 0) return {};
  uint64_t left = 0;
  if (request.call == Call::kWork) {
    left = std::min(request.arguments[0], kLongestWork);
    says_when_it_works_.insert(task.pid);
  } else if (LooksOrStops(request) && !says_when_it_works_.contains(task.pid) &&
             IsWatched(task, /*by_its_own_events=*/true)) {
    left = kWorkBeforeLooking;
  }
  std::vector<Step> steps;
  for (; left > 0; left -= steps.back().work.nanoseconds) {
    steps.push_back(
        {WorkAt({Address{request.caller}}, kHeap, std::min(left, kMillisecond)), task.cpu});
  }
  return steps;
}

// Takes the steps of the first job, for as long as the rings' readers keep up.
bool MockServer::Advance() {
  if (jobs_.empty()) return false;
  Job& job = jobs_.front();
  // Only another process can be reading while this thread waits for its answer.
  if (job.connection.request.call == Call::kStart &&
      (pipes_.AwaitsReader() || (job.done == 0 && options_.awaits_tool && tasks_.FirstIsBusy()))) {
    if (!waiting_since_) waiting_since_ = Clock::now();
    if (Clock::now() - *waiting_since_ < kPatience) return false;
    pipes_.GiveUpOnReaders();
  }
  waiting_since_.reset();
  if (job.done < job.steps.size()) {
    const Step& step = job.steps[job.done++];
    Take(*kernel_.machine().Find(step.task.value_or(Tid{job.connection.request.tid})), step);
    Notify();
  } else {
    Finish(job.connection);
    jobs_.pop_front();
  }
  return true;
}

void MockServer::Take(MockTask& task, const Step& step) {
  MockMachine& machine = kernel_.machine();
  task.position = step.work.position;
  task.position.kernel_frames.clear();
  machine.Migrate(task, step.cpu);
  for (uint64_t i = 0; i < step.page_faults; ++i) {
    machine.PageFault(task, kHeap + faulted_pages_++ * getpagesize());
  }
  machine.Execute(task, step.work);
  if (step.task) machine.Sleep(task);
}

void MockServer::Finish(Connection& connection) {
  const preload::Request& request = connection.request;
  MockTask& task = *kernel_.machine().Find(Tid{request.tid});
  LoggedCall log{request.call, task.tid};
  if (request.call == Call::kStart) {
    log.detail = task.comm;
    log.result = starts_++ == 0 ? 1 : 0;
  } else if (request.call == Call::kWork) {
    log.detail = fmt::format("nanoseconds={}", request.arguments[0]);
  } else {
    // It is running for as long as the call takes, if it has any events that could tell.
    if (IsWatched(task, /*by_its_own_events=*/true)) kernel_.machine().Wake(task);
    kernel_.SetCaller(task);
    log.result = calls_.Perform(connection, log);
  }
  // Other processes' calls come at any moment, and must not add to this one's time.
  if (request.call == Call::kStart) kernel_.machine().Sleep(task);
  Notify();
  if (options_.log) options_.log(log);

  preload::Reply reply{log.result ? *log.result : -log.result.error().error_number};
  for (const DeliveredSignal& signal : std::exchange(task.signals, {})) {
    if (reply.signal_count == reply.signals.size()) break;
    reply.signals[reply.signal_count++] = {
        signal.number,    signal.code,         pipes_.ProgramFd(EventFd{signal.fd}),
        Raw(signal.type), Raw(signal.address), signal.data};
  }
  connection.Answer(reply);
}

}  // namespace perfrig
