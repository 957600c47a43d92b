// `perf report --stdio`: a histogram for each event, as perf 6.12's text or as JSON.
#pragma once

#include "harness/core/analysis/histogram.h"
#include "harness/core/analysis/replay.h"
#include "harness/core/analysis/text_sink.h"

namespace perfrig {

struct CallGraphOptions {
  enum class Style : uint8_t { kNone, kGraph, kFolded };
  enum class Value : uint8_t { kPercent, kPeriod, kCount };

  // As perf's -g, such as "folded,0,caller,count". What it leaves out stays as it was.
  Result<void> Apply(std::string_view text);

  Style style = Style::kGraph;
  Value value = Value::kPercent;
  std::optional<CallOrder> order;  // By default from the caller with children, else the callee.
  double least_percent = 0.5;
  uint64_t most_branches = 0;  // Zero is no limit.
};

struct PerfReportOptions {
  ReplayOptions replay;
  StackOptions stacks;
  SortKeys keys;  // By default comm, dso and symbol, or trace if all events are tracepoints.
  CallGraphOptions call_graph;
  bool children = true;  // Only if the recording has callchains.
  bool memory_mode = false;
  bool join_groups = true;  // One table for the events of a group.
  bool show_samples = false;
  bool show_period = false;
  bool relative_percent = false;  // Of what the filter selects, and not of all samples.
  double least_percent = 0;
  bool quiet = false;     // No comment lines.
  std::string separator;  // Between columns, instead of two spaces.
  bool json = false;
};

// Flushes `out`. Of a damaged recording it reports every whole sample, and then gives the error.
Result<void> PerfReport(const PerfReportOptions& options, TextSink& out);

}  // namespace perfrig
