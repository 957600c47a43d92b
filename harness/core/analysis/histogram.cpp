#include "harness/core/analysis/histogram.h"

#include "harness/core/analysis/sample_counter.h"
#include "harness/core/analysis/worker.h"

namespace perfrig {
namespace {

using Role = SampleBatch::Role;

constexpr size_t kFramesPerBatch = 8192;
constexpr size_t kMostFramesAside = size_t{1} << 18;

}  // namespace

// Looks up the maps of each sample at once, and leaves the rest to the counter.
class Histogram::Impl {
 public:
  Impl(Machine& machine, HistogramOptions options, Worker* worker)
      : machine_(machine), options_(std::move(options)), worker_(worker) {}
  ~Impl() { WaitForWorker(); }

  [[gnu::flatten]] void Add(const ThreadSample& sampled, std::string_view trace) {
    const Sample& sample = sampled.sample;
    // Unwinding reads the objects too.
    if (reads_symbols_ || !sample.user_registers.values.empty()) WaitForWorker();
    const CallWeight weight = {
        options_.by_weight ? std::max<uint64_t>(sample.weight, 1) : sample.period, 1};
    total_ += weight;
    if (!options_.filter.Selects(machine_, sampled)) return;
    selected_ += weight;

    const size_t first_frame = batch_.frames.size();
    AddFrame(sampled.thread, sampled.mode, sample.ip, Role::kSampled);
    if (needs_stacks_ && sampled.attr.sample_type.Has(SampleField::kCallchain)) AddStack(sampled);
    batch_.samples.push_back({&sample_keys_.Find(sampled, trace), weight.period,
                              static_cast<uint32_t>(batch_.frames.size() - first_frame)});
    if (awaits_kernel_) [[unlikely]]
      PutAsideIfInKernel();
    if (batch_.frames.size() >= kFramesPerBatch) HandOver();
  }

  // With every sample so far counted.
  SampleCounter& Counted() {
    WaitForWorker();
    counter_.Count(batch_);
    if (!in_kernel_.samples.empty()) machine_.kernel().LoadSymbols();
    counter_.Count(in_kernel_);
    return counter_;
  }

 private:
  friend class Histogram;

  void AddStack(const ThreadSample& sampled) {
    std::span<const StackFrame> stack = walker_.Walk(sampled);
    if (!stack.empty() && stack.front() == StackFrame{sampled.sample.ip, sampled.mode}) {
      batch_.frames.back().role = Role::kSampledAndCaller;
      stack = stack.subspan(1);
    }
    for (const StackFrame& frame : stack) {
      const bool has_inlines = frame.is_unwound && options_.stacks.inlines;
      AddFrame(sampled.thread, frame.mode, frame.address,
               has_inlines ? Role::kCallerWithInlines : Role::kCaller);
    }
  }

  void AddFrame(const Thread& thread, CpuMode mode, Address address, Role role) {
    const Location at = machine_.FindObject(thread, mode, address);
    const uint32_t object = at.dso ? at.dso->identity().number : UINT32_MAX - Raw(mode);
    batch_.frames.emplace_back() = {address, at.offset, at.dso, object, mode, role};
  }

  // The running kernel takes as long to list its symbols as a million samples take to count. So the
  // samples that need them wait, while the others go on.
  [[gnu::noinline]] void PutAsideIfInKernel() {
    const auto first = batch_.frames.end() - batch_.samples.back().frame_count;
    const auto is_kernel = [](const SampleBatch::Frame& f) { return f.mode == CpuMode::kKernel; };
    if (std::none_of(first, batch_.frames.end(), is_kernel)) return;
    if (!worker_ || in_kernel_.frames.size() >= kMostFramesAside) machine_.kernel().LoadSymbols();
    awaits_kernel_ = !machine_.kernel().TryLoadSymbols();
    if (!awaits_kernel_) {
      if (worker_)
        worker_->Submit([this] {
          counter_.Count(in_kernel_);
          in_kernel_ = {};
        });
      return;
    }
    in_kernel_.frames.reserve(kMostFramesAside);
    in_kernel_.samples.reserve(kMostFramesAside);
    in_kernel_.frames.insert(in_kernel_.frames.end(), first, batch_.frames.end());
    in_kernel_.samples.push_back(batch_.samples.back());
    batch_.frames.erase(first, batch_.frames.end());
    batch_.samples.pop_back();
  }

  [[gnu::noinline]] void HandOver() {
    if (!worker_) return counter_.Count(batch_);
    // One large copy is much quicker than many small writes to memory that the other core has read.
    SampleBatch& sent = sent_[batches_sent_++ % sent_.size()] = batch_;
    worker_->Submit([this, &sent] { counter_.Count(sent); });
    batch_.Clear();
  }

  void WaitForWorker() {
    if (worker_) worker_->Wait();
  }

  Machine& machine_;
  const HistogramOptions options_;
  Worker* worker_;
  const bool needs_stacks_ = options_.children || options_.call_graphs;
  const bool reads_symbols_ =
      !options_.filter.symbols.empty() || HasKey(options_.keys, SortKey::Kind::kDataSymbol);
  StackWalker walker_{machine_, options_.stacks.max_stack};
  SampleKeyTable sample_keys_{machine_, options_.keys};
  std::array<SampleBatch, Worker::kMostJobs + 1> sent_;
  // Each thread has its own cache lines.
  alignas(64) SampleCounter counter_{options_};
  alignas(64) SampleBatch batch_;
  SampleBatch in_kernel_;
  bool awaits_kernel_ = counter_.needs_symbols();
  size_t batches_sent_ = 0;
  CallWeight total_;
  CallWeight selected_;
};

Histogram::Histogram(Machine& machine, HistogramOptions options, Worker* worker)
    : impl_(std::make_unique<Impl>(machine, std::move(options), worker)) {}
Histogram::Histogram(Histogram&&) noexcept = default;
Histogram::~Histogram() = default;

void Histogram::Add(const ThreadSample& sampled, std::string_view trace) {
  impl_->Add(sampled, trace);
}

void Histogram::Collapse() {
  impl_->Counted().entries().Collapse(impl_->sample_keys_.FirstEqualKeys());
}

void Histogram::Sort() {
  // Of functions that only call each other, the one that the graphs start from comes first.
  const HistogramOptions& options = impl_->options_;
  std::optional<bool> deepest_first;
  if (options.children && options.call_graphs) {
    deepest_first = options.call_graphs == CallOrder::kCaller;
  }
  impl_->Counted().entries().Sort(deepest_first);
}

const SortKeys& Histogram::keys() const { return impl_->options_.keys; }
CallWeight Histogram::total() const { return impl_->total_; }
CallWeight Histogram::selected() const { return impl_->selected_; }

std::span<const HistogramEntry> Histogram::Entries() const {
  return impl_->Counted().entries().entries();
}

std::span<const CodeFrame> Histogram::call_frames() const {
  return impl_->counter_.stacks().frames();
}

std::vector<std::vector<CallPath>> Histogram::CallPaths(uint64_t least_period) const {
  const std::span<const HistogramEntry> entries = Entries();
  const auto end =
      std::partition_point(entries.begin(), entries.end(),
                           [&](const HistogramEntry& e) { return e.children >= least_period; });
  SampleCounter& counter = impl_->counter_;
  return counter.stacks().CallPaths(counter.entries().Places(), end - entries.begin());
}

std::string Histogram::ToString() const {
  std::string text;
  for (const HistogramEntry& entry : Entries()) {
    if (impl_->options_.children) text += fmt::format("{} ", entry.children);
    text += fmt::format("{} {}", entry.self, entry.samples);
    for (size_t i = 0; i < keys().size(); ++i) text += ' ' + KeyText(keys(), i, entry);
    text += '\n';
  }
  return text;
}

std::vector<LinkedEntries> LinkHistograms(std::span<const Histogram* const> histograms) {
  const auto by_keys = [&](const HistogramEntry* a, const HistogramEntry* b) {
    return CompareKeys(histograms.front()->keys(), *a, *b) < 0;
  };
  std::map<const HistogramEntry*, size_t, decltype(by_keys)> places(by_keys);
  std::vector<LinkedEntries> linked;
  for (size_t i = 0; i < histograms.size(); ++i) {
    for (const HistogramEntry& entry : histograms[i]->Entries()) {
      const auto [place, is_new] = places.try_emplace(&entry, linked.size());
      if (is_new) linked.push_back({{histograms.size(), nullptr}});
      linked[place->second].entries[i] = &entry;
    }
  }
  return linked;
}

}  // namespace perfrig
