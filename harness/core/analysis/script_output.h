// Where a format of `script` writes: text at once, and frames later, when their symbols are known.

#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "harness/core/analysis/frame_filler.h"
#include "harness/core/analysis/worker.h"

namespace perfrig {

// Until Finish(), another thread writes to the sink and reads the machine's symbols.
class ScriptOutput {
 public:
  ScriptOutput(Machine& machine, FrameFormat format, const StackOptions& stacks, TextSink& out)
      : machine_(machine), inlines_(stacks.inlines), out_(out), filler_(format, out) {}

  TextSink& text() { return text_; }

  // After the text so far. The maps count as they are now.
  void AddFrame(const Thread& thread, const StackFrame& frame, ScriptFields fields,
                FramePlace place) {
    const Location at = machine_.FindObject(thread, frame.mode, frame.address);
    gapped_.gaps.emplace_back() = {.address = at.address,
                                   .offset = at.offset,
                                   .dso = at.dso,
                                   .object = at.dso ? at.dso->identity().number + 1 : 0,
                                   .position = static_cast<uint32_t>(TextSize()),
                                   .fields = fields,
                                   .mode = frame.mode,
                                   .place = place,
                                   .with_inlines = frame.is_unwound && inlines_};
  }

  void EndSample() {
    if (gapped_.gaps.size() >= kGapsPerBatch || TextSize() >= kTextPerBatch) HandOver();
  }

  // From now on the caller may read symbols too, and all work is done on its thread.
  void StopWorker() {
    if (std::exchange(has_worker_, false)) worker_.Wait();
  }

  // False some time after a write has failed.
  bool ok() const { return ok_; }
  // Has all so far written soon, and does not wait for that.
  void Flush();
  void Finish();

 private:
  using Batch = std::shared_ptr<const GappedText>;
  static constexpr size_t kGapsPerBatch = 4096;
  static constexpr size_t kTextPerBatch = size_t{128} << 10;

  size_t TextSize() const { return gapped_.text.size() + text_.buffered(); }
  void HandOver();
  bool MustWait(const GappedText& batch);
  void PrintWaiting();
  void Run(std::function<void()> job);

  Machine& machine_;
  const bool inlines_;
  TextSink& out_;
  GappedText gapped_;
  TextSink text_ = TextSink::ToString(gapped_.text);
  std::vector<Batch> waiting_;
  bool has_kernel_symbols_ = false;
  bool has_worker_ = true;
  std::atomic<bool> ok_ = true;
  // Each thread has its own cache lines.
  alignas(64) FrameFiller filler_;
  Worker worker_;
};

}  // namespace perfrig
