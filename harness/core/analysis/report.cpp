#include "harness/core/analysis/report.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "harness/core/analysis/report_table.h"
#include "harness/core/analysis/worker.h"

namespace perfrig {
namespace {

using Style = CallGraphOptions::Style;

std::string_view DefaultKeys(const PerfReportOptions& options, const Metadata& metadata) {
  if (options.memory_mode) {
    return "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,"
           "local_ins_lat,local_p_stage_cyc";
  }
  const auto has_trace = [](const Event& e) { return e.attr.type == EventType::kTracepoint; };
  const bool all_traces = std::all_of(metadata.events.begin(), metadata.events.end(), has_trace);
  return all_traces ? "trace" : "comm,dso,symbol";
}

// The options with what depends on the recording filled in.
Result<PerfReportOptions> Settle(PerfReportOptions options, const Metadata& metadata) {
  if (options.memory_mode && !AnyEventHas(metadata, SampleField::kDataSrc)) {
    return Fail("--mem-mode: the samples have no data source; record with -d");
  }
  if (options.keys.empty())
    options.keys = PERFRIG_TRY(ParseSortKeys(DefaultKeys(options, metadata)));
  options.join_groups &= !options.json;
  const bool has_stacks = AnyEventHas(metadata, SampleField::kCallchain);
  options.children &= has_stacks && !options.memory_mode;
  if (!has_stacks) options.call_graph.style = Style::kNone;
  if (!options.call_graph.order) {
    options.call_graph.order = options.children ? CallOrder::kCaller : CallOrder::kCallee;
  }
  return options;
}

// By event. One without samples has none.
using Histograms = std::vector<std::optional<Histogram>>;

Histograms Accumulate(const PerfReportOptions& options, Replay& replay, Worker& worker) {
  const HistogramOptions settings = {.keys = options.keys,
                                     .filter = options.replay.filter,
                                     .children = options.children,
                                     .by_weight = options.memory_mode,
                                     .call_graphs = options.call_graph.style == Style::kNone
                                                        ? std::nullopt
                                                        : options.call_graph.order,
                                     .stacks = options.stacks};
  const bool by_trace = HasKey(options.keys, SortKey::Kind::kTrace);
  Histograms histograms;
  while (const Event* event = replay.Next()) {
    if (event->index >= histograms.size()) histograms.resize(event->index + 1);
    std::optional<Histogram>& histogram = histograms[event->index];
    // A tracepoint's text may name kernel functions, which only one thread may look up.
    if (!histogram) histogram.emplace(replay.machine(), settings, by_trace ? nullptr : &worker);
    histogram->Add(replay.sampled(), by_trace ? replay.TraceText() : std::string_view());
  }
  histograms.resize(replay.metadata().events.size());
  for (std::optional<Histogram>& histogram : histograms) {
    if (!histogram) continue;
    histogram->Collapse();
    histogram->Sort();
  }
  return histograms;
}

std::vector<ReportTable> MakeTables(const PerfReportOptions& options, const Metadata& metadata,
                                    const Histograms& histograms) {
  std::vector<ReportTable> tables;
  for (size_t next = 0; next < histograms.size();) {
    const auto& groups = metadata.features.groups;
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& g) {
      return options.join_groups && g.leader == next && g.members > 1;
    });
    const bool is_group = group != groups.end();
    const size_t end = std::min(histograms.size(), next + (is_group ? group->members : 1));
    std::vector<ReportTable::Column> columns;
    std::string names;
    for (; next < end; ++next) {
      if (!histograms[next]) continue;
      names += (columns.empty() ? "" : ", ") + metadata.events[next].name;
      columns.push_back({&metadata.events[next], &*histograms[next]});
    }
    if (columns.empty()) continue;
    const std::string group_name =
        is_group && group->name != EventGroup().name ? group->name : "anon group";
    tables.emplace_back(options,
                        is_group ? fmt::format("events '{} {{ {} }}'", group_name, names)
                                 : fmt::format("event '{}'", names),
                        std::move(columns));
  }
  return tables;
}

// Sets `into` if `word` is the start of one of the names.
template <typename T>
bool Choose(const std::string& word, std::initializer_list<std::pair<std::string_view, T>> names,
            auto& into) {
  for (const auto& [name, value] : names) {
    if (!name.starts_with(word)) continue;
    into = value;
    return true;
  }
  return false;
}

}  // namespace

Result<void> CallGraphOptions::Apply(std::string_view text) {
  bool has_percent = false;
  const std::vector<std::string> words = absl::StrSplit(std::string(text), ',', absl::SkipEmpty());
  for (const std::string& word : words) {
    if (Choose<Style>(
            word, {{"none", Style::kNone}, {"graph", Style::kGraph}, {"folded", Style::kFolded}},
            style) ||
        Choose<CallOrder>(word, {{"caller", CallOrder::kCaller}, {"callee", CallOrder::kCallee}},
                          order) ||
        Choose<Value>(
            word,
            {{"percent", Value::kPercent}, {"period", Value::kPeriod}, {"count", Value::kCount}},
            value) ||
        word == "function") {
      continue;
    }
    const bool is_number = std::exchange(has_percent, true)
                               ? absl::SimpleAtoi(word, &most_branches)
                               : absl::SimpleAtod(word, &least_percent) && least_percent >= 0;
    if (!is_number) {
      return Fail(
          "'{}' is not supported; use none, graph or folded, a threshold, a limit, caller "
          "or callee, function, and percent, period or count",
          word);
    }
  }
  return {};
}

Result<void> PerfReport(const PerfReportOptions& given, TextSink& out) {
  const std::unique_ptr<Replay> replay = PERFRIG_TRY(Replay::Open(given.replay));
  const PerfReportOptions options = PERFRIG_TRY(Settle(given, replay->metadata()));
  Worker worker;
  const Histograms histograms = Accumulate(options, *replay, worker);
  std::vector<ReportTable> tables = MakeTables(options, replay->metadata(), histograms);
  (options.json ? PrintReportJson : PrintReportText)(options, replay->lost_samples(), tables, out);
  PERFRIG_TRY(out.Flush());
  return replay->status();
}

}  // namespace perfrig
