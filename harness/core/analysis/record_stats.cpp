#include "harness/core/analysis/record_stats.h"

#include "harness/core/abi/records.h"
#include "harness/core/perfdata/sample_reader.h"

namespace perfrig {
namespace {

void CountLoss(const Entry& entry, RecordStats::OfEvent& counts) {
  const Result<Record> record = DecodeRecord(entry.event->layout, entry.view);
  if (!record) return;
  const bool filtered = entry.view.misc.Has(MiscBit::kLostSamplesBpf);
  (filtered ? counts.filtered_samples : counts.lost_samples) +=
      std::get<LostSamplesRecord>(record->body).lost;
}

std::string Line(std::string_view name, uint64_t count) {
  return fmt::format("{:>20} events: {:10}", name, count);
}

}  // namespace

RecordStats CountRecords(Reader& reader) {
  RecordStats stats;
  SampleReader samples(reader);
  while (const Entry* entry = samples.Next()) {
    const RecordType type = entry->view.type;
    if (type != RecordType::kSample) ++stats.by_type[type];
    if (entry->event == nullptr) continue;
    if (entry->event->index >= stats.events.size()) stats.events.resize(entry->event->index + 1);
    RecordStats::OfEvent& counts = stats.events[entry->event->index];
    if (type == RecordType::kSample) ++counts.samples;
    if (type == RecordType::kLostSamples) CountLoss(*entry, counts);
  }
  if (samples.sample_records() != 0) stats.by_type[RecordType::kSample] = samples.sample_records();
  for (const auto& [type, count] : stats.by_type) stats.total += count;
  const Metadata& metadata = reader.metadata();
  stats.events.resize(metadata.events.size());
  for (const Event& event : metadata.events) stats.events[event.index].name = event.name;
  stats.has_aux_data = metadata.feature_sections.contains(Feature::kAuxtrace);
  stats.status = samples.status();
  return stats;
}

std::string RecordStatsText(const RecordStats& stats) {
  std::string text = "\nAggregated stats:";
  if (stats.has_aux_data) {
    text += " (excludes AUX area (e.g. instruction trace) decoded / synthesized events)";
  }
  text += '\n';
  if (stats.total != 0) text += Line("TOTAL", stats.total) + '\n';
  for (const auto& [type, count] : stats.by_type) {
    const std::string_view name = RecordTypeName(type);
    text += Line(name.empty() ? fmt::format("UNKNOWN({})", Raw(type)) : name, count);
    text += fmt::format("  ({:4.1f}%)\n",
                        100.0 * static_cast<double>(count) / static_cast<double>(stats.total));
  }
  for (const RecordStats::OfEvent& event : stats.events) {
    std::string lines;
    for (const auto& [name, count] : {std::pair{"SAMPLE", event.samples},
                                      {"LOST_SAMPLES", event.lost_samples},
                                      {"LOST_SAMPLES (BPF)", event.filtered_samples}}) {
      if (count != 0) lines += Line(name, count) + '\n';
    }
    if (!lines.empty()) text += fmt::format("{} stats:\n{}", event.name, lines);
  }
  return text;
}

}  // namespace perfrig
