#include "harness/core/analysis/report_table.h"

namespace perfrig {
namespace {

// By the first column's period, then the next one's, and so on.
std::strong_ordering ComparePeriods(const LinkedEntries& a, const LinkedEntries& b,
                                    uint64_t HistogramEntry::*period) {
  const auto of = [&](const HistogramEntry* entry) { return entry ? entry->*period : 0; };
  return std::lexicographical_compare_three_way(
      a.entries.begin(), a.entries.end(), b.entries.begin(), b.entries.end(),
      [&](const HistogramEntry* left, const HistogramEntry* right) {
        return of(right) <=> of(left);
      });
}

}  // namespace

ReportTable::ReportTable(const PerfReportOptions& options, std::string title,
                         std::vector<Column> columns)
    : options_(options), title_(std::move(title)), columns_(std::move(columns)) {
  std::vector<const Histogram*> histograms;
  for (const Column& column : columns_) histograms.push_back(column.histogram);
  rows_ = LinkHistograms(histograms);
  if (columns_.size() > 1) {
    std::sort(rows_.begin(), rows_.end(), [&](const LinkedEntries& a, const LinkedEntries& b) {
      std::strong_ordering order = ComparePeriods(a, b, &HistogramEntry::children);
      if (order == 0) order = ComparePeriods(a, b, &HistogramEntry::self);
      return (order != 0 ? order : CompareKeys(options.keys, a.any(), b.any())) < 0;
    });
  }
  const double share = std::min(options.call_graph.least_percent / 100, 1.0);
  least_call_period_ = static_cast<uint64_t>(static_cast<double>(Whole(0).period) * share);
  if (options.call_graph.style != CallGraphOptions::Style::kNone) {
    call_paths_ = histograms.front()->CallPaths(least_call_period_);
  }
}

bool ReportTable::IsShown(const LinkedEntries& row) const {
  const HistogramEntry* first = row.entries.front();
  return Percent(0, first ? first->children : 0) >= options_.least_percent;
}

CallWeight ReportTable::Whole(size_t column) const {
  const Histogram& histogram = *columns_[column].histogram;
  return options_.relative_percent ? histogram.selected() : histogram.total();
}

double ReportTable::Percent(size_t column, uint64_t period) const {
  const uint64_t whole = Whole(column).period;
  return whole == 0 ? 0 : 100.0 * static_cast<double>(period) / static_cast<double>(whole);
}

CallNode ReportTable::TakeCallGraph(const LinkedEntries& row) {
  const HistogramEntry* entry = row.entries.front();
  if (!entry || call_paths_.empty()) return {};
  return BuildCallGraph(columns_.front().histogram->call_frames(),
                        std::move(call_paths_[entry->number]), least_call_period_);
}

}  // namespace perfrig
