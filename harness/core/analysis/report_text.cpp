// The tables of `perf report --stdio`, byte for byte.

#include "harness/core/analysis/report_table.h"

namespace perfrig {
namespace {

using enum SortKey::Kind;

constexpr size_t kPercentWidth = 8;
constexpr size_t kCountWidth = 12;
constexpr size_t kTidWidth = 7;

// Such as "12K", or "359 ".
std::string RoundedCount(uint64_t count) {
  std::string_view units = " KMG";
  auto value = static_cast<double>(count);
  for (; value > 1000 && units.size() > 1; value /= 1000) units.remove_prefix(1);
  return fmt::format("{}{}", static_cast<uint64_t>(value), units.front());
}

// A filter of one name makes that column say nothing, so perf moves it to a comment.
std::optional<std::string> OnlyValue(const SortKey& key, const SampleFilter& filter) {
  const SampleFilter::Names* names = key.kind == kComm     ? &filter.comms
                                     : key.kind == kDso    ? &filter.dsos
                                     : key.kind == kSymbol ? &filter.symbols
                                                           : nullptr;
  if (!names || names->size() != 1) return std::nullopt;
  return *names->begin();
}

size_t WidthOf(const SortKeys& keys, size_t index, const HistogramEntry& entry, bool filters_dsos) {
  const Location& at = entry.label->frame.location;
  const size_t last_comm = entry.label->sample_key->thread->comm().size();
  switch (keys[index]->kind) {
    case kComm:
      return std::max(last_comm, entry.label->sample_key->values[index].text->size());
    case kThread:
      return kTidWidth + 1 + last_comm;
    case kCpu:
      return 0;
    case kDso:
      return std::max(at.dso ? at.dso->short_name().size() : 0,
                      at.symbol || filters_dsos ? 0 : kHexDigits);
    case kSymbol:
      return at.symbol ? std::string_view("[.] ").size() + entry.label->frame.function().size()
                       : kAddressTextSize;
    default:
      return KeyText(keys, index, entry).size();
  }
}

bool IsPaddedAtTheEnd(const SortKey& key) {
  return key.kind != kSymbol && key.kind != kSourceLine && key.kind != kTrace &&
         key.kind != kDataSymbol && key.name != "locked" && key.name != "blocked";
}

class TablePrinter {
 public:
  TablePrinter(const PerfReportOptions& options, ReportTable& table, TextSink& out)
      : options_(options), table_(table), out_(out) {
    if (options.children) numbers_.push_back({"Children", &HistogramEntry::children, true});
    numbers_.push_back({options.children ? "Self" : "Overhead", &HistogramEntry::self, true});
    if (options.show_samples) numbers_.push_back({"Samples", &HistogramEntry::samples});
    if (options.show_period) numbers_.push_back({"Period", &HistogramEntry::self});
    for (size_t i = 0; i < options.keys.size(); ++i) {
      if (!OnlyValue(*options.keys[i], options.replay.filter)) AddKeyColumn(i);
    }
    if (!keys_.empty()) return;
    for (size_t i = 0; i < options.keys.size(); ++i) AddKeyColumn(i);
  }

  void Print() {
    FitKeyColumns();
    if (!options_.quiet) {
      PrintTotals();
      PrintHeaders();
    }
    const bool has_graphs = options_.call_graph.style != CallGraphOptions::Style::kNone;
    for (size_t i = 0, shown = table_.ShownRowCount(); i < shown && out_.ok(); ++i) {
      PrintRow(table_.row(i));
      if (has_graphs) PrintCallGraph(options_, table_, table_.row(i), out_);
    }
    out_.Append("\n\n");
  }

 private:
  struct NumberColumn {
    size_t width() const { return is_percent ? kPercentWidth : kCountWidth; }

    std::string_view header;
    uint64_t HistogramEntry::*value;
    bool is_percent = false;
  };
  struct KeyColumn {
    size_t index;
    size_t width;
    std::string text;  // In the last row.
  };

  void AddKeyColumn(size_t index) {
    const SortKey& key = *options_.keys[index];
    keys_.push_back({index, std::max(key.header.size(), key.least_width)});
  }

  void FitKeyColumns() {
    const bool filters_dsos = !options_.replay.filter.dsos.empty() || !options_.separator.empty();
    const EntryLabel* last = nullptr;
    for (size_t i = 0; i < table_.row_count(); ++i) {
      const HistogramEntry& entry = AnyEntry(table_.row(i));
      if (std::exchange(last, entry.label) == entry.label && !has_sums_) continue;
      for (KeyColumn& column : keys_) {
        column.width =
            std::max(column.width, WidthOf(options_.keys, column.index, entry, filters_dsos));
      }
    }
  }

  void PrintTotals() {
    CallWeight whole;
    for (size_t i = 0; i < table_.columns().size(); ++i) whole += table_.Whole(i);
    out_.Append(fmt::format("# Samples: {} of {}", RoundedCount(whole.samples), table_.title()));
    const std::string& times = options_.replay.filter.times_text;
    if (!times.empty()) out_.Append(" (time slices: " + times + ')');
    if (!options_.memory_mode) {
      out_.Append(fmt::format("\n# Event count (approx.): {}\n#\n", whole.period));
      return;
    }
    std::string order;
    for (const SortKey* key : options_.keys) {
      order.append(order.empty() ? "" : ",").append(key->kind == kSymbol ? "sym" : key->name);
    }
    out_.Append(
        fmt::format("\n# Total weight : {}\n# Sort order   : {}\n#\n", whole.period, order));
  }

  void PrintHeaders() {
    std::string names;
    std::string dots;
    const auto add = [&](const std::string& header) {
      names += (names.empty() ? "# " : separator_) + header;
      dots += (dots.empty() ? "# " : separator_) + std::string(header.size(), '.');
    };
    for (const NumberColumn& column : numbers_) {
      add(fmt::format("{:>{}}", column.header, column.width() * table_.columns().size()));
    }
    for (const KeyColumn& column : keys_) {
      add(fmt::format("{:<{}}", options_.keys[column.index]->header, column.width));
    }
    out_.Append(names + '\n');
    if (options_.separator.empty()) out_.Append(dots + "\n#\n");
  }

  // Most lines of a large report differ from the one before in their address alone.
  void PrintRow(ReportRow row) {
    const HistogramEntry& entry = AnyEntry(row);
    const bool same_numbers = row.size() == 1 && last_ && last_->children == entry.children &&
                              last_->self == entry.self && last_->samples == entry.samples;
    const bool same_label = last_ && last_->label == entry.label && !has_sums_;
    const bool only_digits_differ =
        same_label && last_->address != FileOffset{} && entry.address != FileOffset{};
    last_ = &entry;
    if (!same_numbers) FormatNumbers(row);
    out_.Append(numbers_text_);
    for (KeyColumn& column : keys_) {
      if (!only_digits_differ) {
        FormatKey(column, entry);
      } else if (options_.keys[column.index]->kind == kSymbol) {
        WriteHexDigits(Raw(entry.address), &column.text[kAddressTextSize - kHexDigits]);
      }
      out_.Append(separator_);
      out_.Append(column.text);
    }
    out_.Append('\n');
  }

  void FormatNumbers(ReportRow row) {
    const bool is_aligned = options_.separator.empty();
    std::string& text = numbers_text_;
    text.clear();
    for (const NumberColumn& column : numbers_) {
      if (is_aligned || !text.empty()) text += separator_;
      const size_t end = text.size() + column.width() * row.size();
      for (size_t i = 0; i < row.size(); ++i) {
        const uint64_t value = row[i] ? row[i]->*column.value : 0;
        const std::string number =
            column.is_percent ? PercentText(table_.Percent(i, value)) : std::to_string(value);
        const size_t used = std::min(number.size(), column.width() - 1);
        text.append(is_aligned ? column.width() - used : 1, ' ').append(number);
      }
      if (text.size() < end) text.resize(end, ' ');
    }
  }

  void FormatKey(KeyColumn& column, const HistogramEntry& entry) const {
    const SortKey& key = *options_.keys[column.index];
    std::string& text = column.text = KeyText(options_.keys, column.index, entry);
    if (key.kind == kThread) text.insert(0, kTidWidth - std::min(text.find(':'), kTidWidth), ' ');
    if (!options_.separator.empty()) std::replace(text.begin(), text.end(), separator_[0], '.');
    if (column.index + 1 == options_.keys.size() && !IsPaddedAtTheEnd(key)) return;
    if (text.size() < column.width) text.resize(column.width, ' ');
  }

  const PerfReportOptions& options_;
  ReportTable& table_;
  TextSink& out_;
  std::vector<NumberColumn> numbers_;
  std::vector<KeyColumn> keys_;
  const std::string separator_ = options_.separator.empty() ? "  " : options_.separator;
  const bool has_sums_ = HasKey(options_.keys, kSummed);
  const HistogramEntry* last_ = nullptr;
  std::string numbers_text_;
};

}  // namespace

std::string PercentText(double percent) {
  // Most lines of a large report.
  if (percent < 0.004) return "0.00%";
  return fmt::format("{:.2f}%", percent);
}

void PrintReportText(const PerfReportOptions& options, uint64_t lost_samples,
                     std::span<ReportTable> tables, TextSink& out) {
  if (!options.quiet) {
    out.Append(
        "# To display the perf.data header info, please use --header/--header-only options.\n#\n");
  }
  for (const SortKey* key : options.keys) {
    if (const std::optional<std::string> only = OnlyValue(*key, options.replay.filter)) {
      out.Append(fmt::format("# {}: {}\n", key->name, *only));
    }
  }
  if (!options.quiet) out.Append(fmt::format("#\n# Total Lost Samples: {}\n#\n", lost_samples));
  for (ReportTable& table : tables) TablePrinter(options, table, out).Print();
  if (options.quiet) return;
  out.Append(tables.empty() ? "# The recording has no samples.\n"
                            : "#\n# (Tip: --json gives this report in a form for programs)\n#\n");
}

}  // namespace perfrig
