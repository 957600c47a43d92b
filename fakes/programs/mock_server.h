// The mock kernel, serving other processes.
#pragma once

#include <chrono>
#include <list>
#include <set>

#include "fakes/programs/event_calls.h"
#include "fakes/programs/mock_program.h"

namespace perfrig {

class MockServer {
 public:
  MockServer(const MockOptions& options, Listener listener);
  MockServer(const MockServer&) = delete;

  MockKernel& kernel() { return kernel_; }
  void SetFirstProcess(Pid pid) { tasks_.SetFirstProcess(pid); }
  // Whether any program has loaded the preload library.
  bool heard_a_start() const { return starts_ > 0; }

  // Serves until one of these is readable, and returns its index.
  size_t ServeUntil(std::span<const int> descriptors);

 private:
  using Clock = std::chrono::steady_clock;

  // A call that is answered once its thread has done some steps.
  struct Job {
    Connection connection;
    std::vector<Step> steps;
    size_t done = 0;
  };

  void NoticeEndings();
  void EndProcess(Pid pid);
  void Notify();
  void Begin(Connection connection);
  std::vector<Step> StepsBefore(const Connection& connection, MockTask& task);
  bool Advance();
  void Take(MockTask& task, const Step& step);
  void Finish(Connection& connection);
  bool IsWatched(const MockTask& task, bool by_its_own_events);

  const MockOptions& options_;
  Listener listener_;
  MockKernel kernel_;
  HostTasks tasks_;
  EventPipes pipes_{kernel_};
  EventCalls calls_{kernel_, tasks_, pipes_, options_.injections};
  std::list<Job> jobs_;  // The first one is under way.
  std::optional<Clock::time_point> waiting_since_;
  std::set<Pid> says_when_it_works_;  // It has called perfrig_mock_work().
  size_t starts_ = 0;
  size_t workloads_ = 0;
  uint64_t faulted_pages_ = 0;
};

}  // namespace perfrig
