#include "runner/measure/stat_text.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "runner/results/json_fields.h"

namespace perfrig {
namespace {

std::string_view WhyNoCount(const StatRow& row) {
  if (row.state == StatRow::State::kCounted) return "";
  return row.state == StatRow::State::kNotCounted ? "<not counted>" : "<not supported>";
}

int DecimalsOf(const StatRow& row) {
  return std::floor(row.event.scale) == row.event.scale ? 0 : 2;
}

std::string CountText(const StatRow& row, int decimals, bool thousands = false) {
  if (row.state != StatRow::State::kCounted) return std::string(WhyNoCount(row));
  const double count = row.count.value * row.event.scale;
  if (!thousands) return fmt::format("{:.{}f}", count, decimals);
  std::array<char, 128> text;
  std::snprintf(text.data(), text.size(), "%'.*f", decimals, count);
  return text.data();
}

int DecimalsOf(const Metric& metric) { return metric.style == Metric::Style::kRate ? 3 : 2; }

std::string MetricColumn(const std::optional<Metric>& metric) {
  if (!metric) return "";
  const std::string_view mark = metric->style == Metric::Style::kRate    ? ""
                                : metric->style == Metric::Style::kRatio ? " "
                                                                         : "%";
  return fmt::format(" # {:>8} {}",
                     fmt::format("{:.{}f}{}", metric->value, DecimalsOf(*metric), mark),
                     metric->unit);
}

std::string NoiseColumn(const Mean& mean) {
  return mean.error == 0 ? "" : fmt::format("  ( +-{:6.2f}% )", mean.percent_error());
}

std::string TableLine(const StatRow& row, const StatStyle& style, size_t unit_width,
                      std::optional<double> time) {
  std::string line = time ? fmt::format("{:16.9f} ", *time) : "";
  if (row.cpu != Cpu::kNone) line += fmt::format("CPU{:<4}", row.cpu);
  line += fmt::format("{:>18} {:<{}} {:<32}{:<38}{}",
                      CountText(row, DecimalsOf(row), style.thousands), row.event.unit, unit_width,
                      row.event.name, MetricColumn(row.metric), NoiseColumn(row.count));
  if (row.percent_running != 100) line += fmt::format("  ({:.2f}%)", row.percent_running);
  return line;
}

std::string SeparatedLine(const StatRow& row, std::string_view separator, bool repeated,
                          std::optional<double> time) {
  std::string line;
  const auto add = [&](std::string_view field) { line.append(field).append(separator); };
  if (time) add(fmt::format("{:.9f}", *time));
  if (row.cpu != Cpu::kNone) add(fmt::format("CPU{}", row.cpu));
  add(CountText(row, DecimalsOf(row)));
  add(row.event.unit);
  add(row.event.name);
  if (repeated) add(fmt::format("{:.2f}%", row.count.percent_error()));
  add(fmt::format("{}", row.time_running));
  add(fmt::format("{:.2f}", row.percent_running));
  add(row.metric ? fmt::format("{:.{}f}", row.metric->value, DecimalsOf(*row.metric)) : "");
  return line + (row.metric ? row.metric->unit : "");
}

std::string JsonLine(const StatRow& row, bool repeated, std::optional<double> time) {
  std::string line;
  const auto add = [&](std::string_view key, std::string_view value) {
    line += fmt::format("{}\"{}\" : {}", line.empty() ? "{" : ", ", key, value);
  };
  if (time) add("interval", fmt::format("{:.9f}", *time));
  if (row.cpu != Cpu::kNone) add("cpu", fmt::format("\"{}\"", row.cpu));
  add("counter-value", Dump(CountText(row, 6)));
  add("unit", Dump(row.event.unit));
  add("event", Dump(row.event.name));
  if (repeated) add("variance", fmt::format("{:.2f}", row.count.percent_error()));
  add("event-runtime", fmt::format("{}", row.time_running));
  add("pcnt-running", fmt::format("{:.2f}", row.percent_running));
  add("metric-value", fmt::format("\"{:.6f}\"", row.metric ? row.metric->value : 0));
  add("metric-unit", Dump(row.metric ? row.metric->unit : ""));
  return line + '}';
}

std::string Footer(const StatTable& table, bool with_program_times) {
  const Mean& elapsed = table.elapsed;
  if (table.runs > 1) {
    // Two digits beyond the first that is uncertain.
    const int decimals =
        elapsed.error > 0
            ? std::clamp(2 - static_cast<int>(std::floor(std::log10(elapsed.error))), 2, 9)
            : 9;
    return fmt::format(" {:17.{}f} +- {:.{}f} seconds time elapsed{}\n\n", elapsed.value, decimals,
                       elapsed.error, decimals, NoiseColumn(elapsed));
  }
  std::string text = fmt::format(" {:17.9f} seconds time elapsed\n\n", elapsed.value);
  if (with_program_times) {
    text += fmt::format(" {:17.9f} seconds user\n {:17.9f} seconds sys\n\n\n", table.user_time,
                        table.system_time);
  }
  return text;
}

}  // namespace

std::string StatLines(const StatTable& table, const StatStyle& style,
                      std::optional<double> interval_end) {
  size_t unit_width = 4;
  for (const StatRow& row : table.rows) unit_width = std::max(unit_width, row.event.unit.size());
  std::string text;
  for (const StatRow& row : table.rows) {
    switch (style.kind) {
      case StatStyle::Kind::kTable:
        text += TableLine(row, style, unit_width, interval_end);
        break;
      case StatStyle::Kind::kSeparated:
        text += SeparatedLine(row, style.separator, table.runs > 1, interval_end);
        break;
      case StatStyle::Kind::kJson:
        text += JsonLine(row, table.runs > 1, interval_end);
        break;
    }
    text += '\n';
  }
  return text;
}

std::string IntervalHeading(const StatStyle& style, bool per_cpu) {
  if (style.kind != StatStyle::Kind::kTable) return "";
  return fmt::format("#{:>15} {}{:>18} unit events\n", "time", per_cpu ? "CPU    " : "", "counts");
}

std::string StatReport(const StatTable& table, const StatStyle& style, std::string_view title,
                       bool with_program_times) {
  if (style.kind != StatStyle::Kind::kTable) return StatLines(table, style);
  return fmt::format("\n Performance counter stats for {}{}:\n\n{}\n{}", title,
                     table.runs > 1 ? fmt::format(" ({} runs)", table.runs) : "",
                     StatLines(table, style), Footer(table, with_program_times));
}

}  // namespace perfrig
