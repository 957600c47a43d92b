// The call graphs of `perf report --stdio`, byte for byte.

#include "harness/core/analysis/report_table.h"

namespace perfrig {
namespace {

class GraphPrinter {
 public:
  GraphPrinter(const PerfReportOptions& options, const ReportTable& table, TextSink& out)
      : options_(options.call_graph),
        table_(table),
        out_(out),
        separator_(options.separator.empty() ? ";" : options.separator) {}

  // A trunk that holds all of the entry's period needs no figure. With `skip_first` its first
  // frame is left out, since the entry's line begins with that.
  void PrintGraph(const CallNode& root, uint64_t entry_period, bool skip_first) {
    std::string margin(12, ' ');
    const CallNode* node = &root;
    bool has_text = false;
    if (root.branches.size() == 1 && root.branches.front().total.period == entry_period) {
      node = &root.branches.front();
      for (const CodeFrame* frame : Limited(std::span(node->frames).subspan(skip_first ? 1 : 0))) {
        out_.Append(has_text ? margin : margin + "|\n" + margin + "---");
        if (!std::exchange(has_text, true)) margin += "   ";
        PrintFrame(*frame);
      }
    }
    PrintBranches(*node, margin);
    if (has_text || !node->branches.empty()) out_.Append('\n');
  }

  void PrintFolded(const CallNode& root) {
    std::string path;
    std::vector<FoldedStack> stacks;
    for (const CallNode& branch : root.branches) CollectStacks(branch, path, stacks);
    std::stable_sort(stacks.begin(), stacks.end(), [](const FoldedStack& a, const FoldedStack& b) {
      return a.weight.period > b.weight.period;
    });
    for (const FoldedStack& stack : Limited(std::span(stacks))) {
      out_.Append(ValueText(stack.weight) + ' ');
      out_.Append(stack.text);
      out_.Append('\n');
    }
  }

 private:
  struct FoldedStack {
    CallWeight weight;
    std::string text;
  };

  template <typename T>
  std::span<T> Limited(std::span<T> all) const {
    const uint64_t most = options_.most_branches;
    return most == 0 || most > all.size() ? all : all.first(most);
  }

  std::string ValueText(CallWeight weight) const {
    using enum CallGraphOptions::Value;
    if (options_.value == kPercent) return PercentText(table_.Percent(0, weight.period));
    return std::to_string(options_.value == kPeriod ? weight.period : weight.samples);
  }

  void PrintFrame(const CodeFrame& frame) {
    out_.Append(CallFrameText(frame));
    out_.Append('\n');
  }

  void PrintBranches(const CallNode& node, const std::string& margin) {
    const std::string indent(10, ' ');
    const std::vector<const CallNode*> branches = node.HeaviestFirst();
    for (const CallNode* branch : Limited(std::span(branches))) {
      const std::string stem = margin + (branch == branches.back() ? ' ' : '|');
      const std::string inner = stem + indent;
      out_.Append(margin + '|' + indent + '\n' + stem + "--" + ValueText(branch->total) + "--");
      for (const CodeFrame* const& frame : branch->frames) {
        if (&frame != &branch->frames.front()) out_.Append(inner);
        PrintFrame(*frame);
      }
      PrintBranches(*branch, inner);
    }
  }

  // `path` has the frames before the node, and is left as it was.
  void CollectStacks(const CallNode& node, std::string& path,
                     std::vector<FoldedStack>& stacks) const {
    const size_t before = path.size();
    for (const CodeFrame* frame : node.frames) {
      if (!path.empty()) path += separator_;
      path += CallFrameText(*frame);
    }
    for (const CallNode& branch : node.branches) CollectStacks(branch, path, stacks);
    if (node.own.period >= std::max<uint64_t>(table_.least_call_period(), 1)) {
      stacks.push_back({node.own, path});
    }
    path.resize(before);
  }

  const CallGraphOptions& options_;
  const ReportTable& table_;
  TextSink& out_;
  std::string separator_;
};

}  // namespace

void PrintCallGraph(const PerfReportOptions& options, ReportTable& table, ReportRow row,
                    TextSink& out) {
  const CallNode root = table.TakeCallGraph(row);
  if (root.branches.empty()) return;
  GraphPrinter printer(options, table, out);
  if (options.call_graph.style == CallGraphOptions::Style::kFolded)
    return printer.PrintFolded(root);
  printer.PrintGraph(root, row.front()->children,
                     options.keys.front()->kind == SortKey::Kind::kSymbol);
}

}  // namespace perfrig
