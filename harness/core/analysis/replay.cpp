#include "harness/core/analysis/replay.h"

#include <fcntl.h>
#include <unistd.h>

#include "harness/core/base/file_descriptor.h"

namespace perfrig {
namespace {

RecordedHost HostOf(const Features& features) {
  return {features.hostname.value_or(""), features.os_release.value_or(""),
          features.arch.value_or("")};
}

// A mistyped path would otherwise only show as unknown symbols.
Result<void> CheckFiles(const SymbolOptions& options) {
  if (!options.symfs.empty()) {
    PERFRIG_TRY(InContext("--symfs", FileDescriptor::Open(options.symfs, O_PATH | O_DIRECTORY)));
  }
  if (!options.kallsyms.empty() && access(options.kallsyms.c_str(), R_OK) != 0) {
    return FailErrno("--kallsyms: " + options.kallsyms);
  }
  if (!options.vmlinux.empty() && !SymbolSearch(options, {}).FindVmlinux({}).symbols) {
    return Fail("--vmlinux: {}: not an ELF file with symbols", options.vmlinux);
  }
  return {};
}

Result<void> CheckScope(const SampleFilter& filter, const Metadata& metadata) {
  if (!filter.cpus.empty() && !AnyEventHas(metadata, SampleField::kCpu)) {
    return Fail("--cpu: the samples do not say their CPU; record with --sample-cpu");
  }
  if (!filter.times.empty() && !AnyEventHas(metadata, SampleField::kTime)) {
    return Fail("--time: the samples have no time");
  }
  return {};
}

}  // namespace

Result<std::unique_ptr<Replay>> Replay::Open(ReplayOptions options) {
  SymbolOptions& symbols = options.symbols;
  PERFRIG_TRY(CheckFiles(symbols));
  Reader reader = PERFRIG_TRY(Reader::Open(options.input));
  PERFRIG_TRY(CheckScope(options.filter, reader.metadata()));
  // `perf record --kcore` keeps the kernel beside the records.
  const std::string kept = options.input + "/kcore_dir/kallsyms";
  if (symbols.kallsyms.empty() && symbols.vmlinux.empty() && access(kept.c_str(), R_OK) == 0) {
    symbols.kallsyms = kept;
  }
  return std::unique_ptr<Replay>(new Replay(std::move(reader), std::move(options)));
}

Replay::Replay(Reader reader, ReplayOptions options)
    : reader_(std::move(reader)),
      machine_(std::move(options.symbols), HostOf(metadata().features)),
      tracepoints_(metadata(), [this](Address at) { return FindKernelFunction(at); }),
      filter_(std::move(options.filter)) {
  TakeBuildIds();
}

void Replay::TakeBuildIds() {
  const std::vector<BuildIdEntry>& entries = metadata().features.build_ids;
  for (; build_ids_taken_ < entries.size(); ++build_ids_taken_) {
    const BuildIdEntry& entry = entries[build_ids_taken_];
    machine_.SetBuildId(entry.mode, entry.path, BuildId(entry.build_id));
  }
}

std::optional<KernelFunction> Replay::FindKernelFunction(Address address) {
  const Location at = machine_.Resolve(sampled().thread, CpuMode::kKernel, address);
  if (!at.symbol) return std::nullopt;
  return KernelFunction{std::string(at.symbol->name), address - (at.offset - at.symbol->start)};
}

void Replay::Apply(const Entry& entry) {
  const RecordType type = entry.view.type;
  if (type == RecordType::kFinishedRound && on_round_) on_round_();
  if (!entry.event || (!Machine::IsChangedBy(type) && type != RecordType::kLostSamples)) return;
  TakeBuildIds();
  const Result<Record> record = DecodeRecord(entry.event->layout, entry.view);
  if (!record) {
    if (!bad_record_) bad_record_ = reader_.Locate({record.error().message, entry.offset});
  } else if (const auto* lost = record->As<LostSamplesRecord>()) {
    // Those that a BPF filter dropped were not wanted.
    if (!record->misc.Has(MiscBit::kLostSamplesBpf)) lost_samples_ += lost->lost;
  } else {
    machine_.Apply(*record);
    if (type == RecordType::kKsymbol || record->misc.mode() == CpuMode::kKernel)
      tracepoints_.ForgetFunctions();
  }
}

Result<void> Replay::status() const {
  PERFRIG_TRY(samples_.status());
  if (bad_record_) return Failure(*bad_record_);
  return {};
}

bool AnyEventHas(const Metadata& metadata, SampleField field) {
  return std::any_of(metadata.events.begin(), metadata.events.end(),
                     [&](const Event& event) { return event.attr.sample_type.Has(field); });
}

}  // namespace perfrig
