#include "runner/schedule/job_pool.h"

#include "runner/schedule/interruption.h"

namespace perfrig {

void JobPool::Add(Entry entry) {
  const Resources claims = entry.job.claims;
  auto& queue = claims.Has(Resource::kExclusive) ? waiting_for_machine_ : waiting_[claims.bits()];
  queue.push_back(std::move(entry));
}

std::deque<JobPool::Entry>* JobPool::NextQueue() {
  Resources held;
  for (const Running& running : running_) held |= running.entry.job.claims;
  if (running_.size() >= width_ || held.Has(Resource::kExclusive)) return nullptr;
  for (auto& [claims, queue] : waiting_) {
    if (!queue.empty() && !held.Has(Resources::FromBits(claims))) return &queue;
  }
  return running_.empty() && !waiting_for_machine_.empty() ? &waiting_for_machine_ : nullptr;
}

void JobPool::StartJobs() {
  while (std::deque<Entry>* queue = Interrupted() ? nullptr : NextQueue()) {
    Entry entry = std::move(queue->front());
    queue->pop_front();
    if (!entry.on_start()) continue;
    auto process = JobProcess::Start(entry.job);
    if (process) {
      running_.push_back({std::move(entry), std::move(*process)});
      continue;
    }
    CaseResult result = {.id = entry.job.id};
    AddFailure(result, Status::kError, {entry.job.location, process.error().ToString()});
    entry.on_result(std::move(result), "");
  }
}

void JobPool::CollectResults() {
  std::vector<pollfd> waits;
  for (const Running& running : running_) {
    for (const pollfd wait : running.process->Waits()) waits.push_back(wait);
  }
  PollBriefly(waits);
  for (auto running = running_.begin(); running != running_.end() && !Interrupted();) {
    std::optional<CaseResult> result = running->process->Read();
    if (result) running->entry.on_result(std::move(*result), running->process->files());
    running = result ? running_.erase(running) : std::next(running);
  }
}

Result<void> JobPool::Run(const std::function<void()>& on_idle) {
  for (StartJobs(); !running_.empty() && !Interrupted(); StartJobs()) {
    CollectResults();
    on_idle();
  }
  running_.clear();
  if (Interrupted()) return Fail("interrupted");
  return {};
}

}  // namespace perfrig
