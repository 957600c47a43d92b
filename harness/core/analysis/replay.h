// One pass over a recording: its samples in order of time, on a machine that is up to date.
//
//   const auto replay = PERFRIG_TRY(Replay::Open(options));
//   while (const Event* event = replay->Next()) Use(*event, replay->sampled());
//   return replay->status();
#pragma once

#include "harness/core/analysis/sample_filter.h"
#include "harness/core/analysis/tracepoint_text.h"
#include "harness/core/perfdata/sample_reader.h"

namespace perfrig {

struct ReplayOptions {
  std::string input = "perf.data";  // As Reader::Open() takes it.
  SymbolOptions symbols;
  SampleFilter filter;
};

class Replay {
 public:
  // A file that the options name and that cannot be used is an error.
  static Result<std::unique_ptr<Replay>> Open(ReplayOptions options);

  // The event of the next sample that is in the filter's scope, or null after the last.
  const Event* Next() {
    while ((entry_ = samples_.Next())) {
      if (entry_->view.type != RecordType::kSample) [[unlikely]] {
        Apply(*entry_);
      } else if (filter_.InScope(samples_.sample())) {
        return entry_->event;
      }
    }
    return nullptr;
  }

  // Lasts until the next call of Next().
  ThreadSample sampled() {
    const Sample& sample = samples_.sample();
    return {entry_->event->attr, sample, machine_.GetThread(sample.pid, sample.tid),
            entry_->view.misc.mode()};
  }

  // Empty unless the sample is a tracepoint's. Lasts until the next call.
  std::string_view TraceText() { return tracepoints_.Of(*entry_->event, samples_.sample()); }

  // Called whenever the recorder had emptied its rings, after which a pipe may have to wait.
  void OnRound(std::function<void()> callback) { on_round_ = std::move(callback); }

  // After the last sample: an error, with its offset, if any part of the recording was left out.
  Result<void> status() const;

  const Metadata& metadata() const { return reader_.metadata(); }
  Machine& machine() { return machine_; }
  const SampleFilter& filter() const { return filter_; }
  // By the LOST_SAMPLES records so far.
  uint64_t lost_samples() const { return lost_samples_; }

 private:
  Replay(Reader reader, ReplayOptions options);

  void Apply(const Entry& entry);
  void TakeBuildIds();
  std::optional<KernelFunction> FindKernelFunction(Address address);

  Reader reader_;
  SampleReader samples_{reader_};
  Machine machine_;
  TracepointText tracepoints_;
  SampleFilter filter_;
  const Entry* entry_ = nullptr;
  std::function<void()> on_round_;
  size_t build_ids_taken_ = 0;
  uint64_t lost_samples_ = 0;
  std::optional<Error> bad_record_;
};

bool AnyEventHas(const Metadata& metadata, SampleField field);

}  // namespace perfrig
