#include "harness/core/analysis/check.h"

#include <absl/container/flat_hash_map.h>

#include "harness/core/abi/framing.h"
#include "harness/core/analysis/metadata_checks.h"
#include "harness/core/machine/machine.h"
#include "harness/core/perfdata/tool_records.h"

namespace perfrig {
namespace {

constexpr Rule kBadHeader{"bad-header"};
constexpr Rule kUnknownId{"unknown-id"};
constexpr Rule kShortRecord{"short-record"};
constexpr Rule kLongSample{"long-sample"};
constexpr Rule kUnterminatedName{"unterminated-name"};
constexpr Rule kOutOfOrder{"out-of-order"};
constexpr Rule kUndeclaredCompression{"undeclared-compression"};
constexpr Rule kLateRecord{"late-record", Severity::kWarning};
constexpr Rule kUnalignedRecord{"unaligned-record", Severity::kWarning};
constexpr Rule kLost{"lost", Severity::kWarning};
constexpr Rule kThrottled{"throttled", Severity::kWarning};
constexpr Rule kUnmappedSample{"unmapped-sample", Severity::kWarning};
constexpr Rule kUnknownRecord{"unknown-record", Severity::kNote};

// The name that a record ends in, if it has one.
const std::string_view* NameIn(const Record& record) {
  if (const auto* map = record.As<MmapRecord>()) return &map->path;
  if (const auto* map = record.As<Mmap2Record>()) return &map->path;
  if (const auto* comm = record.As<CommRecord>()) return &comm->comm;
  return nullptr;
}

class RecordChecker {
 public:
  RecordChecker(const Reader& reader, CheckReport& report, Findings& findings)
      : reader_(reader), report_(report), findings_(findings) {}

  void Check(const Entry& entry) {
    entry_ = &entry;
    const RecordType type = entry.view.type;
    ++report_.records;
    if (type == RecordType::kSample) ++report_.samples;
    if (IsDecodable(type)) {
      CheckKernelRecord();
    } else if (IsToolRecord(type)) {
      CheckToolRecord();
    } else if (RecordTypeName(type).empty()) {
      Add(kUnknownRecord, "record type {} is not one of the kernel's or perf's", Raw(type));
    } else if (!compressed_at_) {
      compressed_at_ = entry.offset;
    }
  }

  void Finish() {
    // A recording that is cut short has lost its features for that reason.
    if (compressed_at_ && reader_.status() && !reader_.metadata().features.compression) {
      findings_.Add(kUndeclaredCompression, *compressed_at_,
                    [] { return "there are compressed records, but no COMPRESSED feature"; });
    }
  }

 private:
  template <typename... Args>
  void Add(const Rule& rule, fmt::format_string<Args...> format, Args&&... args) {
    findings_.Add(rule, entry_->offset,
                  [&] { return fmt::vformat(format, fmt::make_format_args(args...)); });
  }

  std::string_view name() const { return RecordTypeName(entry_->view.type); }
  size_t size() const { return RecordSize(entry_->view); }

  void CheckId(EventId id) {
    // Zero is for what the tool made up, such as its own count of time.
    if (id == EventId{} || reader_.FindEvent(id) != nullptr) return;
    Add(kUnknownId, "a {} record names id {}, which no event has", name(), id);
  }

  void CheckKernelRecord() {
    if (size() % sizeof(uint64_t) != 0) {
      Add(kUnalignedRecord, "a {} record has {} bytes, which is not a multiple of 8", name(),
          size());
    }
    if (entry_->event == nullptr)
      return Add(kUnknownId, "a {} record belongs to none of the events", name());
    if (entry_->view.type == RecordType::kSample) return CheckSample();
    const Result<Record> record = DecodeRecord(entry_->event->layout, entry_->view);
    if (!record) return Add(kShortRecord, "{}", record.error().message);
    CheckOrder(/*thread_goes_back=*/false);
    CountLoss(*record);
    const std::string_view* text = NameIn(*record);
    const std::string_view body = AsText(entry_->view.body);
    if (text != nullptr && text->end() == body.end() - entry_->event->layout.trailer_size) {
      Add(kUnterminatedName, "the name in a {} record has no end", name());
    }
    if (Machine::IsChangedBy(record->type())) machine_.Apply(*record);
  }

  void CheckSample() {
    const Event& event = *entry_->event;
    const Result<size_t> left_over = DecodeSample(event.layout, entry_->view, sample_);
    if (!left_over) return Add(kShortRecord, "{}", left_over.error().message);
    if (*left_over != 0 && kAllSampleFields.HasAll(event.layout.type)) {
      Add(kLongSample, "a sample of {} has {} bytes after its last field", event.name, *left_over);
    }
    if (event.layout.read_format.Has(ReadField::kId)) {
      for (const CounterValue& counter : sample_.read.values) CheckId(counter.id);
    }
    // With a single event, the reader has no need to look at the id.
    const EventId id =
        event.layout.type.Has(SampleField::kIdentifier) ? sample_.identifier : sample_.id;
    if (reader_.metadata().events.size() == 1 && !event.ids.empty()) CheckId(id);
    // Every CPU has an idle task, and all have the same number.
    const int32_t thread =
        sample_.tid == Tid{0} ? -2 - Raw(sample_.cpu) % (1 << 20) : Raw(sample_.tid);
    uint64_t& newest =
        newest_of_thread_[uint64_t{event.index} << 32 | static_cast<uint32_t>(thread)];
    const bool known_thread =
        sample_.tid != Tid::kNone && (sample_.tid != Tid{0} || sample_.cpu != Cpu::kNone);
    CheckOrder(known_thread && sample_.time < newest);
    newest = std::max(newest, sample_.time);
    CheckMapped();
  }

  // The reader has sorted, so time goes back only where a record came after its round. Under load
  // that can happen to a whole CPU, but a thread's own samples cannot overtake each other.
  void CheckOrder(bool thread_goes_back) {
    const Attr& attr = entry_->event->attr;
    const uint64_t time = entry_->time;
    if (time == 0 || time == UINT64_MAX || !attr.sample_id_all || attr.write_backward) return;
    if (time < newest_) {
      Add(thread_goes_back ? kOutOfOrder : kLateRecord,
          "a {} record is {} ns older than one of an earlier round", name(), newest_ - time);
    }
    newest_ = std::max(newest_, time);
  }

  void CheckMapped() {
    const CpuMode mode = entry_->view.misc.mode();
    if (!entry_->event->layout.type.HasAll(SampleField::kIp | SampleField::kTid)) return;
    if (mode != CpuMode::kUser && mode != CpuMode::kKernel) return;
    const Thread& thread = machine_.GetThread(sample_.pid, sample_.tid);
    if (machine_.FindObject(thread, mode, sample_.ip).dso != nullptr) return;
    Add(kUnmappedSample, "a sample of pid {} is at {:#x}, outside every map", sample_.pid,
        Raw(sample_.ip));
  }

  void CountLoss(const Record& record) {
    constexpr uint64_t kAuxTruncated = 1;
    if (const auto* lost = record.As<LostRecord>()) {
      report_.lost_records += lost->lost;
      Add(kLost, "a full ring dropped {} records", lost->lost);
    } else if (const auto* samples = record.As<LostSamplesRecord>()) {
      if (samples->lost == 0 || record.misc.Has(MiscBit::kLostSamplesBpf)) return;
      report_.lost_samples += samples->lost;
      Add(kLost, "{} lost {} samples", entry_->event->name, samples->lost);
    } else if (const auto* aux = record.As<AuxRecord>()) {
      if ((aux->flags & kAuxTruncated) != 0) Add(kLost, "a full AUX area dropped data");
    } else if (record.type() == RecordType::kThrottle) {
      ++report_.throttles;
      Add(kThrottled, "the kernel throttled {}", entry_->event->name);
    }
  }

  void CheckToolRecord() {
    const Result<ToolRecord> record = DecodeToolRecord(entry_->view);
    if (!record) return Add(kShortRecord, "{}", record.error().message);
    if (const auto* stat = std::get_if<StatRecord>(&*record)) CheckId(stat->id);
    if (const auto* index = std::get_if<IdIndexRecord>(&*record)) {
      for (const IdIndexRecord::Row& row : index->rows) CheckId(row.id);
    }
  }

  const Reader& reader_;
  CheckReport& report_;
  Findings& findings_;
  const Entry* entry_ = nullptr;
  Sample sample_;
  Machine machine_{SymbolOptions{.symfs = "/dev/null"}};  // A folder with nothing in it.
  uint64_t newest_ = 0;
  absl::flat_hash_map<uint64_t, uint64_t> newest_of_thread_;  // By event and thread.
  std::optional<uint64_t> compressed_at_;
};

}  // namespace

CheckReport CheckRecording(Reader& reader) {
  CheckReport report;
  Findings findings;
  RecordChecker checker(reader, report, findings);
  while (const Entry* entry = reader.Next()) checker.Check(*entry);
  checker.Finish();
  CheckMetadata(reader.metadata(), findings);
  report.findings = findings.Take();
  for (Finding& finding : report.findings) {
    std::tie(finding.file, finding.offset) = reader.PlaceOf(finding.offset);
  }
  return report;
}

Result<CheckReport> CheckRecording(const std::string& path) {
  Result<Reader> reader = Reader::Open(path);
  if (reader) return CheckRecording(*reader);
  const Error& error = reader.error();
  // The magic is at offset zero. Past it, the input is a perf.data with a fault.
  if (error.offset.value_or(0) == 0) return Failure(error);
  const std::string prefix = path + ": ";
  const std::string message =
      error.message.substr(error.message.starts_with(prefix) ? prefix.size() : 0);
  return CheckReport{
      .findings = {{kBadHeader.code, kBadHeader.severity, path, *error.offset, 1, message}}};
}

}  // namespace perfrig
