// A finished report, and its output formats.
#pragma once

#include "harness/core/analysis/report.h"

namespace perfrig {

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
  // All of them. Those below the options' least percentage only count for the widths of columns.
  const std::vector<LinkedEntries>& rows() const { return rows_; }
  bool IsShown(const LinkedEntries& row) const;

  // What a column's percentages are of.
  CallWeight Whole(size_t column) const;
  double Percent(size_t column, uint64_t period) const;

  // That of the first column, as in perf. Call it once for a row.
  CallNode TakeCallGraph(const LinkedEntries& row);
  // The period below which a part of a call graph is left out.
  uint64_t least_call_period() const { return least_call_period_; }

 private:
  const PerfReportOptions& options_;
  std::string title_;
  std::vector<Column> columns_;
  std::vector<LinkedEntries> rows_;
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
void PrintCallGraph(const PerfReportOptions& options, ReportTable& table, const LinkedEntries& row,
                    TextSink& out);

}  // namespace perfrig
