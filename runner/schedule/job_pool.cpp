#include "runner/schedule/job_pool.h"

#include "runner/schedule/forkable_heap.h"
#include "runner/schedule/interruption.h"

namespace perfrig {
namespace {

// The kernel serves several that wait for it with one grace period, but more gain little.
constexpr size_t kMostSleepers = 8;

bool OnlySleeps(const Job& job) { return job.sleeps && job.claims.empty(); }

}  // namespace

std::deque<JobPool::Waiting>& JobPool::QueueFor(const Job& job) {
  if (job.claims.Has(Resource::kExclusive)) return waiting_for_machine_;
  return OnlySleeps(job) ? waiting_to_sleep_ : waiting_[job.claims.bits()];
}

void JobPool::Add(Entry entry) {
  std::deque<Waiting>& queue = QueueFor(entry.job);
  queue.push_back({std::make_unique<Entry>(std::move(entry)), added_++});
}

std::deque<JobPool::Waiting>* JobPool::NextQueue() {
  Resources held;
  size_t sleepers = 0;
  for (const Slot& slot : running_) {
    held |= slot.entry->job.claims;
    sleepers += OnlySleeps(slot.entry->job) ? 1 : 0;
  }
  if (held.Has(Resource::kExclusive)) return nullptr;
  if (!waiting_to_sleep_.empty() && sleepers < kMostSleepers) return &waiting_to_sleep_;
  if (running_.size() - sleepers >= width_) return nullptr;
  for (auto& [claims, queue] : waiting_) {
    if (!queue.empty() && !held.Has(Resources::FromBits(claims))) return &queue;
  }
  return running_.empty() && !waiting_for_machine_.empty() ? &waiting_for_machine_ : nullptr;
}

Result<JobPool::Slot> JobPool::SlotFor(uint64_t number) {
  std::erase_if(idle_, [&](const Slot& slot) { return slot.known_jobs <= number; });
  if (idle_.empty()) return Slot{nullptr, PERFRIG_TRY(JobWorker::Fork()), added_};
  Slot slot = std::move(idle_.back());
  idle_.pop_back();
  return slot;
}

void JobPool::StartJobs() {
  while (std::deque<Waiting>* queue = Interrupted() ? nullptr : NextQueue()) {
    auto [entry, number] = std::move(queue->front());
    queue->pop_front();
    if (!entry->on_start()) continue;
    Result<Slot> slot = SlotFor(number);
    if (slot) {
      slot->worker->Start(entry->job);
      slot->entry = std::move(entry);
      running_.push_back(std::move(*slot));
      continue;
    }
    CaseResult result = {.id = entry->job.id};
    AddFailure(result, Status::kError, {entry->job.location, slot.error().ToString()});
    entry->on_result(std::move(result), "");
  }
}

void JobPool::CollectResults() {
  std::vector<pollfd> waits;
  for (const Slot& slot : running_) {
    for (const pollfd wait : slot.worker->Waits()) waits.push_back(wait);
  }
  PollBriefly(waits);
  for (auto slot = running_.begin(); slot != running_.end() && !Interrupted();) {
    std::optional<CaseResult> result = slot->worker->Read();
    if (result) {
      std::exchange(slot->entry, nullptr)->on_result(std::move(*result), slot->worker->files());
      if (slot->worker->Reset()) idle_.push_back(std::move(*slot));
    }
    slot = result ? running_.erase(slot) : std::next(slot);
  }
}

Result<void> JobPool::Run(const std::function<void()>& on_idle) {
  MakeHeapCheapToFork();
  for (StartJobs(); !running_.empty() && !Interrupted(); StartJobs()) {
    CollectResults();
    on_idle();
  }
  running_.clear();
  idle_.clear();
  if (Interrupted()) return Fail("interrupted");
  return {};
}

}  // namespace perfrig
