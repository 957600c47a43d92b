// Runs jobs in parallel, taking turns on the resources that they claim.
#pragma once

#include <deque>
#include <list>
#include <map>

#include "runner/schedule/job_process.h"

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

  void Add(Entry entry);

  // Until no job is left, calling `on_idle` a few times a second. After an interruption it cancels
  // the running jobs, which get no result, and returns an error.
  Result<void> Run(const std::function<void()>& on_idle);

 private:
  struct Running {
    Entry entry;
    std::unique_ptr<JobProcess> process;
  };

  // Null if no waiting job may start now.
  std::deque<Entry>* NextQueue();
  void StartJobs();
  void CollectResults();

  size_t width_;
  // By claims. Jobs that must take turns come first, since they make the longest chain.
  std::map<Resources::Bits, std::deque<Entry>, std::greater<>> waiting_;
  std::deque<Entry> waiting_for_machine_;
  std::list<Running> running_;
};

}  // namespace perfrig
