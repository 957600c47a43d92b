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
  const Histogram& first = *columns_.front().histogram;
  if (columns_.size() > 1) {
    LinkColumns();
  } else {
    cells_.reserve(first.Entries().size());
    for (const HistogramEntry& entry : first.Entries()) cells_.push_back(&entry);
  }
  const double share = std::min(options.call_graph.least_percent / 100, 1.0);
  least_call_period_ = static_cast<uint64_t>(static_cast<double>(Whole(0).period) * share);
  if (options.call_graph.style != CallGraphOptions::Style::kNone) {
    call_paths_ = first.CallPaths(least_call_period_);
  }
}

void ReportTable::LinkColumns() {
  std::vector<const Histogram*> histograms;
  for (const Column& column : columns_) histograms.push_back(column.histogram);
  std::vector<LinkedEntries> rows = LinkHistograms(histograms);
  std::sort(rows.begin(), rows.end(), [&](const LinkedEntries& a, const LinkedEntries& b) {
    std::strong_ordering order = ComparePeriods(a, b, &HistogramEntry::children);
    if (order == 0) order = ComparePeriods(a, b, &HistogramEntry::self);
    if (order == 0) order = CompareKeys(options_.keys, AnyEntry(a.entries), AnyEntry(b.entries));
    return order < 0;
  });
  for (const LinkedEntries& row : rows) {
    cells_.insert(cells_.end(), row.entries.begin(), row.entries.end());
  }
}

size_t ReportTable::ShownRowCount() const {
  const auto percent = [&](ReportRow r) { return Percent(0, r.front() ? r.front()->children : 0); };
  size_t count = row_count();
  while (count > 0 && percent(row(count - 1)) < options_.least_percent) --count;
  return count;
}

CallWeight ReportTable::Whole(size_t column) const {
  const Histogram& histogram = *columns_[column].histogram;
  return options_.relative_percent ? histogram.selected() : histogram.total();
}

double ReportTable::Percent(size_t column, uint64_t period) const {
  const uint64_t whole = Whole(column).period;
  return whole == 0 ? 0 : 100.0 * static_cast<double>(period) / static_cast<double>(whole);
}

CallNode ReportTable::TakeCallGraph(ReportRow row) {
  if (!row.front() || call_paths_.empty()) return {};
  const Histogram& histogram = *columns_.front().histogram;
  const size_t place = row.front() - histogram.Entries().data();
  if (place >= call_paths_.size()) return {};
  return BuildCallGraph(histogram.call_frames(), std::move(call_paths_[place]), least_call_period_);
}

}  // namespace perfrig
