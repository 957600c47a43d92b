// `report` as one JSON document, with a line for each entry.

#include "harness/core/analysis/report_table.h"

namespace perfrig {
namespace {

using enum SortKey::Kind;

// Prints "[", then `print` for each item with commas between, then "]".
void PrintArray(const auto& items, std::string_view comma, TextSink& out, const auto& print) {
  std::string_view separator;
  out.Append('[');
  for (const auto& item : items) {
    out.Append(std::exchange(separator, comma));
    print(item);
  }
  out.Append(']');
}

std::string KeyJson(const SortKeys& keys, size_t index, const HistogramEntry& entry) {
  const EntryLabel& label = *entry.label;
  const Location& at = label.frame.location;
  const KeyValue& value = label.sample_key->values[index];
  switch (keys[index]->kind) {
    case kDso:
      return at.dso ? JsonString(at.dso->short_name()) : "null";
    case kSymbol:
      return fmt::format(R"({},"mode":"{}"{})",
                         at.symbol ? JsonString(label.frame.function())
                                   : fmt::format(R"(null,"address":"{:#x}")", entry.address),
                         ModeLetter(at.mode), label.frame.is_inlined() ? R"(,"inlined":true)" : "");
    case kThread:
    case kCpu:
      return std::to_string(static_cast<int32_t>(value.number));
    case kSourceLine:
      return JsonString(*label.source_line);
    default:
      return value.text ? JsonString(*value.text) : KeyText(keys, index, entry);
  }
}

void PrintBranches(const CallNode& node, TextSink& out) {
  PrintArray(node.HeaviestFirst(), ",", out, [&](const CallNode* branch) {
    out.Append(R"({"frames":)");
    PrintArray(branch->frames, ",", out,
               [&](const CodeFrame* frame) { out.Append(JsonString(CallFrameText(*frame))); });
    out.Append(fmt::format(R"(,"period":{},"samples":{},"branches":)", branch->total.period,
                           branch->total.samples));
    PrintBranches(*branch, out);
    out.Append('}');
  });
}

void PrintEntry(const PerfReportOptions& options, ReportTable& table, ReportRow row,
                TextSink& out) {
  const HistogramEntry& entry = AnyEntry(row);
  out.Append('{');
  for (size_t i = 0; i < options.keys.size(); ++i) {
    out.Append(fmt::format(R"("{}":{},)", options.keys[i]->name, KeyJson(options.keys, i, entry)));
  }
  out.Append(fmt::format(R"("samples":{},"period":{},"percent":{:.4f})", entry.samples, entry.self,
                         table.Percent(0, entry.self)));
  if (options.children) {
    out.Append(fmt::format(R"(,"children_period":{},"children_percent":{:.4f})", entry.children,
                           table.Percent(0, entry.children)));
  }
  if (const CallNode root = table.TakeCallGraph(row); !root.branches.empty()) {
    out.Append(R"(,"call_graph":)");
    PrintBranches(root, out);
  }
  out.Append('}');
}

}  // namespace

void PrintReportJson(const PerfReportOptions& options, uint64_t lost_samples,
                     std::span<ReportTable> tables, TextSink& out) {
  out.Append(fmt::format(R"({{"schema":1,"lost_samples":{},"events":)", lost_samples));
  std::vector<ReportTable*> events;
  for (ReportTable& table : tables) events.push_back(&table);
  PrintArray(events, ",\n", out, [&](ReportTable* table) {
    out.Append(fmt::format(R"({{"name":{},"samples":{},"period":{},"entries":)",
                           JsonString(table->columns().front().event->name),
                           table->Whole(0).samples, table->Whole(0).period));
    out.Append('[');
    for (size_t i = 0, shown = table->ShownRowCount(); i < shown; ++i) {
      out.Append(i == 0 ? "\n" : ",\n");
      PrintEntry(options, *table, table->row(i), out);
    }
    out.Append("]}");
  });
  out.Append("}\n");
}

}  // namespace perfrig
