// A second thread that runs jobs one at a time, in order. It starts with the first job.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace perfrig {

class Worker {
 public:
  // How many jobs may be unfinished. So with one buffer more than this, used in turn, the next
  // buffer is always free.
  static constexpr size_t kMostJobs = 7;

  Worker() = default;
  Worker(const Worker&) = delete;
  // Finishes every job.
  ~Worker();

  // Waits while there is no room for it.
  void Submit(std::function<void()> job);
  // Until every job has finished.
  void Wait();

 private:
  void Run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;  // The first may be running.
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace perfrig
