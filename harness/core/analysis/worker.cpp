#include "harness/core/analysis/worker.h"

namespace perfrig {

Worker::~Worker() {
  if (!thread_.joinable()) return;
  Submit([this] { is_stopping_ = true; });
  thread_.join();
}

void Worker::Submit(std::function<void()> job) {
  std::unique_lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { Run(); });
  changed_.wait(lock, [&] { return jobs_.size() < kMostJobs; });
  jobs_.push_back(std::move(job));
  lock.unlock();
  changed_.notify_all();
}

void Worker::Wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return jobs_.empty(); });
}

void Worker::Run() {
  while (!is_stopping_) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !jobs_.empty(); });
    const std::function<void()>& job = jobs_.front();
    lock.unlock();
    job();
    lock.lock();
    jobs_.pop_front();
    lock.unlock();
    changed_.notify_all();
  }
}

}  // namespace perfrig
