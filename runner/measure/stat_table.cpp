#include "runner/measure/stat_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/core/events/event_names.h"

namespace perfrig {
namespace {

constexpr double kSecond = 1e9;

struct RatioRule {
  std::string_view event;
  std::string_view base;
  std::string_view unit;
  Metric::Style style = Metric::Style::kPercent;
};

constexpr auto kRatios = std::to_array<RatioRule>({
    {"instructions", "cycles", "insn per cycle", Metric::Style::kRatio},
    {"branch-misses", "branches", "of all branches"},
    {"cache-misses", "cache-references", "of all cache refs"},
    {"stalled-cycles-frontend", "cycles", "frontend cycles idle"},
    {"stalled-cycles-backend", "cycles", "backend cycles idle"},
    {"L1-dcache-load-misses", "L1-dcache-loads", "of all L1-dcache accesses"},
    {"L1-icache-load-misses", "L1-icache-loads", "of all L1-icache accesses"},
    {"LLC-load-misses", "LLC-loads", "of all LL-cache accesses"},
    {"dTLB-load-misses", "dTLB-loads", "of all dTLB cache accesses"},
    {"iTLB-load-misses", "iTLB-loads", "of all iTLB cache accesses"},
});

bool IsNamed(const Attr& attr, std::string_view name) {
  return FindLegacyEvent(name) == LegacyEvent{attr.type, static_cast<uint32_t>(attr.config)};
}

// A ratio means something only between counts of the same code.
bool SameScope(const EventSpec& a, const EventSpec& b) {
  const auto scope = [](const Attr& attr) {
    return std::array<uint64_t, 5>{attr.exclude_user, attr.exclude_kernel, attr.exclude_hv,
                                   attr.exclude_host, attr.exclude_idle};
  };
  return a.pmu == b.pmu && scope(a.attr) == scope(b.attr);
}

// The first such count on the row's CPU, or zero.
template <typename Test>
double CountWhere(const std::vector<StatRow>& rows, Cpu cpu, const Test& test) {
  const auto found = std::find_if(rows.begin(), rows.end(), [&](const StatRow& row) {
    return row.cpu == cpu && row.state == StatRow::State::kCounted && test(row.event);
  });
  return found == rows.end() ? 0 : found->count.value;
}

Metric RatePerSecond(double rate) {
  if (rate > 1e9) return {rate / 1e9, "G/sec"};
  if (rate > 1e6) return {rate / 1e6, "M/sec"};
  if (rate > 1e3) return {rate / 1e3, "K/sec"};
  return {rate, "/sec"};
}

std::optional<Metric> MetricOf(const StatRow& row, const StatTable& table) {
  const double count = row.count.value;
  if (IsClock(row.event.attr))
    return Metric{count / kSecond / table.elapsed.value, "CPUs utilized"};
  for (const RatioRule& rule : kRatios) {
    if (!IsNamed(row.event.attr, rule.event)) continue;
    const double base = CountWhere(table.rows, row.cpu, [&](const EventSpec& other) {
      return IsNamed(other.attr, rule.base) && SameScope(row.event, other);
    });
    if (base == 0) return std::nullopt;
    const double factor = rule.style == Metric::Style::kPercent ? 100 : 1;
    return Metric{factor * count / base, std::string(rule.unit), rule.style};
  }
  const double nanoseconds =
      CountWhere(table.rows, row.cpu, [](const EventSpec& other) { return IsClock(other.attr); });
  if (nanoseconds == 0 || row.event.scale != 1) return std::nullopt;
  if (Is(row.event.attr, HardwareEvent::kCycles)) return Metric{count / nanoseconds, "GHz"};
  return RatePerSecond(count * kSecond / nanoseconds);
}

EventCount CountIn(const StatRun& run, size_t row, ToolEvent tool) {
  if (tool == ToolEvent::kNone) return run.rows[row].count;
  const uint64_t time = tool == ToolEvent::kDuration   ? run.elapsed
                        : tool == ToolEvent::kUserTime ? run.user_time
                                                       : run.system_time;
  return {time, time, run.elapsed, run.elapsed};
}

StatRow RowOf(const SessionEvent& event, const std::vector<StatRun>& runs, size_t index,
              bool scaled) {
  StatRow row{.event = event.spec, .cpu = runs[0].rows[index].cpu};
  if (IsClock(row.event.attr)) {
    row.event.scale = 1e-6;
    row.event.unit = "msec";
  }
  EventCount total;
  std::vector<double> values;
  for (const StatRun& run : runs) {
    const EventCount count = CountIn(run, index, event.spec.tool);
    total += count;
    // A run in which the event waited and never got a counter says nothing of its count.
    if (count.time_running == 0 && count.time_enabled != 0) continue;
    values.push_back(static_cast<double>(scaled ? count.value : count.unscaled));
  }
  row.count = Mean::Of(values);
  row.time_running = total.time_running / runs.size();
  if (total.time_enabled != 0) {
    row.percent_running =
        100.0 * static_cast<double>(total.time_running) / static_cast<double>(total.time_enabled);
  }
  if (total.time_running == 0) row.state = StatRow::State::kNotCounted;
  if (event.unsupported) row.state = StatRow::State::kNotSupported;
  return row;
}

Mean SecondsOf(const std::vector<StatRun>& runs, uint64_t StatRun::*time) {
  std::vector<double> values;
  for (const StatRun& run : runs) values.push_back(static_cast<double>(run.*time) / kSecond);
  return Mean::Of(values);
}

}  // namespace

Mean Mean::Of(const std::vector<double>& values) {
  const auto n = static_cast<double>(values.size());
  if (values.empty()) return {};
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, values.size() == 1 ? 0 : std::sqrt(squares / (n - 1) / n)};
}

StatTable StatTable::Of(const std::vector<SessionEvent>& events, const std::vector<StatRun>& runs,
                        bool scaled) {
  StatTable table{.runs = runs.size(),
                  .elapsed = SecondsOf(runs, &StatRun::elapsed),
                  .user_time = SecondsOf(runs, &StatRun::user_time).value,
                  .system_time = SecondsOf(runs, &StatRun::system_time).value};
  for (size_t i = 0; i < runs[0].rows.size(); ++i) {
    table.rows.push_back(RowOf(events[runs[0].rows[i].event], runs, i, scaled));
  }
  for (StatRow& row : table.rows) {
    if (row.state == StatRow::State::kCounted) row.metric = MetricOf(row, table);
  }
  return table;
}

}  // namespace perfrig
