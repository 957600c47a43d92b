// Runs jobs in parallel, taking turns on the resources that they claim.
#pragma once

#include <deque>
#include <list>
#include <map>

#include "runner/schedule/job_worker.h"

namespace perfrig {

class JobPool {
 public:
  struct Entry {
    Job job;
    // Called when its turn has come. Returning false drops the job.
    std::function<bool()> on_start;
    // `files` is the job's folder, which is removed after the call. This may add more jobs.
    std::function<void(CaseResult result, const std::string& files)> on_result;
  };

  explicit JobPool(size_t width) : width_(width) {}

  // The job sees memory as it is now, or as it is at any time until the job starts.
  void Add(Entry entry);

  // Until no job is left, calling `on_idle` a few times a second. After an interruption it cancels
  // the running jobs, which get no result, and returns an error.
  Result<void> Run(const std::function<void()>& on_idle);

 private:
  struct Waiting {
    std::unique_ptr<Entry> entry;
    uint64_t number = 0;  // How many jobs were added before it.
  };

  struct Slot {
    std::unique_ptr<Entry> entry;  // Null while it is idle.
    std::unique_ptr<JobWorker> worker;
    uint64_t known_jobs = 0;  // How many had been added when the worker was forked.
  };

  std::deque<Waiting>& QueueFor(const Job& job);
  // Null if no waiting job may start now.
  std::deque<Waiting>* NextQueue();
  Result<Slot> SlotFor(uint64_t number);
  void StartJobs();
  void CollectResults();

  size_t width_;
  uint64_t added_ = 0;
  // By claims. Jobs that must take turns come first, since they make the longest chain.
  std::map<Resources::Bits, std::deque<Waiting>, std::greater<>> waiting_;
  std::deque<Waiting> waiting_for_machine_;
  std::deque<Waiting> waiting_to_sleep_;
  std::list<Slot> running_;
  std::vector<Slot> idle_;
};

}  // namespace perfrig
