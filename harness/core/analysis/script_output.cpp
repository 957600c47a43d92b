#include "harness/core/analysis/script_output.h"

#include <algorithm>

namespace perfrig {
namespace {

constexpr size_t kMostWaiting = 32;

bool NeedsKernelSymbols(const GappedText::Gap& gap) {
  return gap.mode == CpuMode::kKernel && NeedsSymbol(gap);
}

}  // namespace

void ScriptOutput::Run(std::function<void()> job) {
  has_worker_ ? worker_.Submit(std::move(job)) : job();
}

// The running kernel takes longer to list its symbols than a small recording takes to print. So the
// batches wait, while the records are read and the other objects are loaded.
bool ScriptOutput::MustWait(const GappedText& batch) {
  if (has_kernel_symbols_) return false;
  if (waiting_.empty() && std::none_of(batch.gaps.begin(), batch.gaps.end(), NeedsKernelSymbols)) {
    return false;
  }
  has_kernel_symbols_ = machine_.kernel().TryLoadSymbols();
  return !has_kernel_symbols_;
}

void ScriptOutput::HandOver() {
  std::ignore = text_.Flush();
  // One large copy is much quicker than many small writes to memory that the other core has read.
  const Batch batch =
      std::make_shared<GappedText>(GappedText{std::exchange(gapped_.text, {}), gapped_.gaps});
  gapped_.gaps.clear();
  gapped_.text.reserve(batch->text.size());

  const bool must_wait = MustWait(*batch);
  waiting_.push_back(batch);
  if (!must_wait) return PrintWaiting();
  Run([this, batch] { filler_.Prepare(*batch); });
  if (waiting_.size() < kMostWaiting) return;
  machine_.kernel().LoadSymbols();
  PrintWaiting();
}

void ScriptOutput::PrintWaiting() {
  Run([this, batches = std::exchange(waiting_, {})] {
    for (const Batch& batch : batches) filler_.Print(*batch);
    if (!out_.ok()) ok_ = false;
  });
}

void ScriptOutput::Flush() {
  HandOver();
  if (!waiting_.empty()) {
    machine_.kernel().LoadSymbols();
    PrintWaiting();
  }
  Run([this] { ok_ = out_.Flush().has_value(); });
}

void ScriptOutput::Finish() {
  StopWorker();
  Flush();
}

}  // namespace perfrig
