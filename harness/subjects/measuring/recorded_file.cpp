#include "harness/subjects/measuring/recorded_file.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "harness/core/analysis/check.h"
#include "harness/core/events/attr_text.h"

namespace perfrig {
namespace {

using Messages = std::vector<std::string>;

// Of the ring's records, how many of each type are missing; and how many samples are not the
// ring's.
void CheckDelivered(const RecordedFile& file, const std::vector<std::string>& delivered,
                    Messages& messages) {
  std::multiset<std::string> stored;
  for (const RecordedFile::KernelRecord& record : file.records) stored.insert(record.bytes);
  std::map<RecordType, size_t> missing;
  for (const std::string& record : delivered) {
    const RecordView view = RecordView::Of(AsBytes(record));
    if (!stored.extract(record)) ++missing[view.type];
  }
  for (const auto& [type, count] : missing) {
    messages.push_back(fmt::format("{} {} records that the kernel delivered are not in the file",
                                   count, RecordTypeName(type)));
  }
  const auto extra = std::count_if(stored.begin(), stored.end(), [](const std::string& record) {
    return RecordView::Of(AsBytes(record)).type == RecordType::kSample;
  });
  if (extra != 0)
    messages.push_back(fmt::format("{} samples in the file are not the kernel's", extra));
  // Or else a reader would give a task that was already running its parent's maps.
  const bool unmarked_fork = std::ranges::any_of(stored, [](const std::string& record) {
    const RecordView view = RecordView::Of(AsBytes(record));
    return view.type == RecordType::kFork && !view.misc.Has(MiscBit::kForkExec);
  });
  if (unmarked_fork)
    messages.emplace_back("a FORK that is not the kernel's lacks the mark FORK_EXEC");
}

// A reader files a map under the machine and the side that its mode names.
void CheckMapModes(const RecordedFile& file, Messages& messages) {
  for (const RecordedFile::KernelRecord& stored : file.records) {
    if (stored.type != RecordType::kMmap && stored.type != RecordType::kMmap2) continue;
    const Record record = stored.Decode();
    const auto* first = record.As<MmapRecord>();
    if (record.type() != stored.type) continue;
    const Pid pid = first != nullptr ? first->pid : record.As<Mmap2Record>()->pid;
    if (record.misc.mode() == (pid == Pid::kNone ? CpuMode::kKernel : CpuMode::kUser)) continue;
    return messages.push_back(
        fmt::format("a map of pid {} has mode {}", pid, Raw(record.misc.mode())));
  }
}

void CheckAttrs(const RecordedFile& file, const std::vector<LoggedCall>& calls,
                Messages& messages) {
  std::map<uint32_t, Attr> attrs;
  std::map<std::string, Attr> by_id;
  for (const LoggedCall& call : calls) {
    if (call.call == preload::Call::kOpen && call.result) attrs[call.event] = call.attr;
    if (call.call == preload::Call::kIoctl) by_id[call.detail] = attrs[call.event];
  }
  for (const Event& event : file.metadata.events) {
    for (const EventId id : event.ids) {
      const Attr& opened = by_id[fmt::format("ID {}", id)];
      if (opened == event.attr) continue;
      messages.push_back(fmt::format("the attr of {}\n  opened  {}\n  stored  {}", event.name,
                                     AttrText(opened), AttrText(event.attr)));
      break;
    }
  }
}

}  // namespace

Record RecordedFile::KernelRecord::Decode() const {
  return DecodeRecord(layout, RecordView::Of(AsBytes(bytes))).value_or(Record());
}

Result<RecordedFile> RecordedFile::Read(const std::string& path) {
  RecordedFile file{.report = PERFRIG_TRY(CheckRecording(path))};
  Reader reader = PERFRIG_TRY(Reader::Open(path, RecordOrder::kStored));
  while (const Entry* entry = reader.Next()) {
    const RecordView& view = entry->view;
    file.compressed |=
        view.type == RecordType::kCompressed || view.type == RecordType::kCompressed2;
    if (Result<ToolRecord> record = DecodeToolRecord(view))
      file.tool_records.push_back(std::move(*record));
    if (entry->event == nullptr) continue;
    const Bytes whole(view.body.data() - sizeof(RecordHeader),
                      view.body.size() + sizeof(RecordHeader));
    file.records.push_back(
        {std::string(AsText(whole)), entry->event->layout, entry->event->name, view.type});
  }
  file.metadata = reader.metadata();
  return file;
}

uint64_t RecordedFile::SamplesOf(std::string_view event) const {
  return std::count_if(records.begin(), records.end(), [&](const KernelRecord& record) {
    return record.type == RecordType::kSample && record.event.starts_with(event);
  });
}

Messages RecordedFile::Departures(const MockSession& session) const {
  Messages messages;
  for (const Finding& finding : report.findings) {
    if (finding.code == "lost" || finding.code == "throttled" ||
        finding.severity == Severity::kNote)
      continue;
    messages.push_back(fmt::format("perfrig check: {} [{}]", finding.message, finding.code));
  }
  CheckAttrs(*this, session.calls, messages);
  CheckMapModes(*this, messages);
  CheckDelivered(*this, session.delivered, messages);
  return messages;
}

MockSession Sampling(ToolRig& rig, std::string_view hardware) {
  return {rig, {.hardware = Hardware(rig, hardware), .workload = StandardWorkload(20)}};
}

Result<RecordedFile> RecordFaithfully(MockSession& session, std::string_view command,
                                      std::string_view output) {
  PERFRIG_TRY(session.Run(fmt::format("{} -N", command)));
  RecordedFile file = PERFRIG_TRY(RecordedFile::Read(session.rig.Path(output)));
  for (const std::string& message : file.Departures(session)) ADD_FAILURE() << message;
  return file;
}

}  // namespace perfrig
