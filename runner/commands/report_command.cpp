#include "harness/core/analysis/header_text.h"
#include "harness/core/analysis/recording_json.h"
#include "harness/core/analysis/report.h"
#include "runner/commands/reading_options.h"

namespace perfrig {
namespace {

class ReportCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage = {"report",
                   "Sum up a recording by function, as perf report --stdio does",
                   ReadingOptions(options_.replay, options_.stacks, is_implied_),
                   {"perfrig report -i perf.data", "perfrig report --no-children -n --sort dso,sym",
                    "perfrig report --no-children -g folded,0,caller,count --sort comm",
                    "perfrig report --stats"}};
    for (const std::vector<Option>& more : {ContentOptions(), FormatOptions()}) {
      usage.options.insert(usage.options.end(), more.begin(), more.end());
    }
    return usage;
  }

  Result<ExitCode> Run() override {
    TextSink out = TextSink::ToStandardOutput();
    if (header_only_ || stats_) {
      PERFRIG_TRY(PrintSummary(out));
      return ExitCode::kOk;
    }
    if (least_percent_) options_.least_percent = *least_percent_;
    // As in perf, the limit for entries is also the default limit for branches.
    if (least_percent_) options_.call_graph.least_percent = *least_percent_;
    for (const std::string& text : call_graph_) {
      const std::string wanted = text.empty() ? "graph,0.5,caller" : text;
      PERFRIG_TRY(InContext("--call-graph", options_.call_graph.Apply(wanted)));
    }
    PERFRIG_TRY(PerfReport(options_, out));
    return ExitCode::kOk;
  }

 private:
  std::vector<Option> ContentOptions() {
    const auto sort = [this](const std::string& text) -> Result<void> {
      options_.keys = PERFRIG_TRY(ParseSortKeys(text));
      return {};
    };
    const auto percentage = [this](const std::string& text) -> Result<void> {
      options_.relative_percent = text == "relative";
      if (text == "relative" || text == "absolute") return {};
      return Fail("expected relative or absolute, found '{}'", text);
    };
    return {
        {"-s,--sort", sort,
         "Of: comm pid dso sym cpu srcline trace, and for memory accesses: mem snoop tlb locked "
         "blocked symbol_daddr dso_daddr phys_daddr data_page_size code_page_size weight "
         "local_weight ins_lat local_ins_lat p_stage_cyc local_p_stage_cyc",
         "KEY,..."},
        {"--children,!--no-children", &options_.children,
         "Also count each sample for its callers (default, if there are call stacks)"},
        {.names = "-g,--call-graph",
         .target = &call_graph_,
         .help = "none, graph or folded; then any of: the least percentage to show, the most "
                 "branches, caller or callee, and percent, period or count",
         .value_name = "STYLE,...",
         .value_is_optional = true},
        {"--mem-mode", &options_.memory_mode, "Weigh samples by their latency, and sort by access"},
        {"--group,!--no-group", &options_.join_groups, "One table for a group's events (default)"},
        {"--percentage", percentage, "Of all samples (absolute) or of those selected (relative)",
         "KIND"},
        {"--percent-limit", &least_percent_, "Leave out entries below this percentage", "N"},
        {"--stats", &stats_, "Only count the records of each type"},
        {"--header-only", &header_only_, "Only print what the recording says of itself"},
        {"-I,--show-info", &whole_header_, "With --header-only: topologies and caches too"},
    };
  }

  std::vector<Option> FormatOptions() {
    return {
        {"--stdio", &is_implied_, "Print text (always so)"},
        {"--no-branch-stack", &is_implied_, "Sum up samples, and not their branches (always so)"},
        {"--json", &options_.json, "Print JSON"},
        {"-n,--show-nr-samples", &options_.show_samples, "Add a column of sample counts"},
        {"--show-total-period", &options_.show_period, "Add a column of periods"},
        {"-t,--field-separator", &options_.separator, "Put this between columns", "TEXT"},
        {"-q,--quiet", &options_.quiet, "Leave out the comment lines"},
    };
  }

  Result<void> PrintSummary(TextSink& out) const {
    Reader reader = PERFRIG_TRY(Reader::Open(options_.replay.input, RecordOrder::kStored));
    Result<void> status;
    if (header_only_) {
      const Metadata& metadata = reader.metadata();
      out.Append(options_.json ? HeaderJson(metadata) : HeaderText(metadata, whole_header_));
      status = reader.status();
    } else {
      const RecordStats stats = CountRecords(reader);
      out.Append(options_.json ? RecordStatsJson(stats) : RecordStatsText(stats));
      status = stats.status;
    }
    PERFRIG_TRY(out.Flush());
    return status;
  }

  PerfReportOptions options_;
  Repeated call_graph_;
  std::optional<double> least_percent_;
  bool stats_ = false;
  bool header_only_ = false;
  bool whole_header_ = false;
  bool is_implied_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeReportCommand() { return std::make_unique<ReportCommand>(); }

}  // namespace perfrig
