#include "suites/recordings/survey.h"

#include "harness/core/abi/records.h"
#include "harness/core/perfdata/reader.h"

namespace perfrig {
namespace {

// The first release of perf that reads each.
constexpr std::pair<RecordType, Version> kNewRecords[] = {{RecordType::kCompressed2, {6, 16}},
                                                          {RecordType::kBpfMetadata, {6, 17}},
                                                          {RecordType::kCallchainDeferred, {6, 19}},
                                                          {RecordType::kSchedstatCpu, {7, 0}},
                                                          {RecordType::kSchedstatDomain, {7, 0}}};
constexpr std::pair<uint32_t, Version> kNewAttrSizes[] = {
    {136, {6, 3}}, {144, {6, 19}}, {176, {7, 4}}};
constexpr std::pair<RecordType, std::string_view> kNeededLibraries[] = {
    {RecordType::kHeaderTracingData, "libtraceevent"},
    {RecordType::kCompressed, "zstd"},
    {RecordType::kCompressed2, "zstd"}};

}  // namespace

Result<Survey> Survey::Of(const std::string& path) {
  Reader reader = PERFRIG_TRY(Reader::Open(path, RecordOrder::kStored));
  Survey survey;
  while (const Entry* entry = reader.Next()) {
    survey.record_types.insert(entry->view.type);
    survey.from_another_tool |= RecordTypeName(entry->view.type).empty();
    if (entry->view.type != RecordType::kExit || entry->event == nullptr) continue;
    if (const Result<Record> exit = DecodeRecord(entry->event->layout, entry->view)) {
      survey.exited_tids.insert(fmt::format("{}", exit->As<ExitRecord>()->tid));
    }
  }
  const Metadata& metadata = reader.metadata();
  for (const Event& event : metadata.events) {
    survey.attr_size = std::max(survey.attr_size, event.attr.size);
    survey.every_event_has = survey.every_event_has & event.attr.sample_type;
    survey.has_branch_calls |= event.attr.branch_sample_type.Has(BranchOption::kCallStack);
    survey.any_event_has |= event.attr.sample_type;
  }
  for (const auto& [feature, section] : metadata.feature_sections) {
    survey.from_another_tool |= FeatureName(feature).empty();
  }
  survey.is_pipe = metadata.container == Container::kPipe;
  survey.damaged = !reader.status();
  survey.has_bad_feature = !metadata.damage.empty();
  survey.has_aux_data = survey.record_types.contains(RecordType::kAuxtraceInfo);
  survey.has_samples = survey.record_types.contains(RecordType::kSample);
  return survey;
}

std::string Survey::ObstacleFor(Version perf, std::string_view build_options) const {
  for (const auto& [type, since] : kNewRecords) {
    if (perf >= since || !record_types.contains(type)) continue;
    return fmt::format("its {} records need perf {}.{}", RecordTypeName(type), since.major,
                       since.minor);
  }
  for (const auto& [size, since] : kNewAttrSizes) {
    if (perf >= since || attr_size < size) continue;
    return fmt::format("its attrs of {} bytes need perf {}.{}", attr_size, since.major,
                       since.minor);
  }
  if (from_another_tool) return "it has another recorder's records or features";
  if (is_pipe && has_aux_data) return "perf does not reliably step over AUX data in a pipe";
  if (is_pipe && perf < Version{6, 6} && attr_size < (perf < Version{6, 3} ? 128 : 136)) {
    return "before 6.6, perf misreads a pipe whose attrs are smaller than its own";
  }
  for (const auto& [type, library] : kNeededLibraries) {
    if (!record_types.contains(type) ||
        build_options.find(fmt::format("{}: [ on", library)) != std::string_view::npos)
      continue;
    return fmt::format("this perf was built without {}", library);
  }
  return "";
}

}  // namespace perfrig
