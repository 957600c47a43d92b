// A finished report, and its output formats.
#pragma once

#include "harness/core/analysis/report.h"

namespace perfrig {

// By column. Null where an event has no such entry.
using ReportRow = std::span<const HistogramEntry* const>;

// For its key.
inline const HistogramEntry& AnyEntry(ReportRow row) {
  return **std::find_if(row.begin(), row.end(), [](const HistogramEntry* entry) { return entry; });
}

// For one event, or for the events of one group side by side.
class ReportTable {
 public:
  struct Column {
    const Event* event;
    const Histogram* histogram;  // Collapsed and sorted.
  };

  ReportTable(const PerfReportOptions& options, std::string title, std::vector<Column> columns);

  const std::string& title() const { return title_; }
  const std::vector<Column>& columns() const { return columns_; }
  ReportRow row(size_t index) const {
    return ReportRow(cells_).subspan(index * columns_.size(), columns_.size());
  }
  size_t row_count() const { return cells_.size() / columns_.size(); }
  // The others are below the options' least percentage, and only count for the widths of columns.
  size_t ShownRowCount() const;

  // What a column's percentages are of.
  CallWeight Whole(size_t column) const;
  double Percent(size_t column, uint64_t period) const;

  // That of the first column, as in perf. Call it once for a row.
  CallNode TakeCallGraph(ReportRow row);
  // The period below which a part of a call graph is left out.
  uint64_t least_call_period() const { return least_call_period_; }

 private:
  void LinkColumns();

  const PerfReportOptions& options_;
  std::string title_;
  std::vector<Column> columns_;
  std::vector<const HistogramEntry*> cells_;
  uint64_t least_call_period_;
  std::vector<std::vector<CallPath>> call_paths_;
};

// `options` has its keys and `children` as they turned out for the recording.
void PrintReportText(const PerfReportOptions& options, uint64_t lost_samples,
                     std::span<ReportTable> tables, TextSink& out);
void PrintReportJson(const PerfReportOptions& options, uint64_t lost_samples,
                     std::span<ReportTable> tables, TextSink& out);

// Such as "12.34%".
std::string PercentText(double percent);

// What follows an entry's line in the text.
void PrintCallGraph(const PerfReportOptions& options, ReportTable& table, ReportRow row,
                    TextSink& out);

}  // namespace perfrig
