#include "runner/reports/comparison_text.h"

#include <algorithm>
#include <span>

#include "runner/reports/result_text.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

using Row = Comparison::Row;

// In the order of Change.
constexpr auto kHeadings = std::to_array<std::string_view>(
    {"New failures", "Passed before, skipped now", "Passed before, missing now", "Fixed",
     "Still failing", "Newly run"});

// Every regression is listed, but only so many of each other kind.
constexpr size_t kMostOtherRows = 30;

// The two forms differ only in how they set these.
struct Form {
  std::string (*heading)(std::string_view title, std::string_view first_column);
  std::string (*row)(std::string_view name, std::string_view before, std::string_view now);
};

std::string StatusOf(const CaseResult* result, bool with_reason) {
  if (result == nullptr) return "absent";
  const std::string name(StatusName(ObservedStatus(*result)));
  return with_reason && !result->reason.empty() ? name + ": " + result->reason : name;
}

std::string Section(std::span<const Row> rows, const Form& form) {
  const Change change = rows.front().change;
  std::string text =
      form.heading(fmt::format("{} ({})", kHeadings[Raw(change)], rows.size()), "Case");
  const size_t shown = IsRegression(change) ? rows.size() : std::min(rows.size(), kMostOtherRows);
  for (const Row& row : rows.first(shown)) {
    text += form.row(ResultName(row.now != nullptr ? *row.now : *row.before),
                     StatusOf(row.before, false), StatusOf(row.now, true));
  }
  if (shown < rows.size()) text += fmt::format("\n  and {} more\n", rows.size() - shown);
  return text + '\n';
}

std::string Body(const Comparison& comparison, const Form& form) {
  std::string text;
  for (const auto& [label, before, now] : comparison.differences) {
    if (text.empty()) text = form.heading("The environment differs", "What");
    text += form.row(label, before, now);
  }
  text += text.empty() ? "The environment is the same.\n\n" : "\n";
  for (auto first = comparison.rows.begin(); first != comparison.rows.end();) {
    const auto last = std::find_if(first, comparison.rows.end(),
                                   [&](const Row& row) { return row.change != first->change; });
    text += Section({first, last}, form);
    first = last;
  }
  return text;
}

std::string VerdictLine(const Comparison& comparison) {
  const Verdict& verdict = comparison.verdict;
  if (verdict.kind == Verdict::Kind::kNone)
    return fmt::format("{}: {}", verdict.name(), verdict.reason);
  const auto& rows = comparison.rows;
  const auto regressed = std::count_if(rows.begin(), rows.end(),
                                       [](const Row& row) { return IsRegression(row.change); });
  const auto fixed = std::count_if(rows.begin(), rows.end(),
                                   [](const Row& row) { return row.change == Change::kFixed; });
  return fmt::format("{}: {} regressed, {} fixed, {} unchanged", verdict.name(), regressed, fixed,
                     comparison.unchanged);
}

// A code span is the one place where no renderer finds links, mentions or HTML. In a table, only
// the bar keeps its meaning there.
std::string Code(std::string_view text) {
  std::string span = "`";
  for (const char c : OneLine(text)) {
    if (c == '|' && span.back() == '\\') span += ' ';
    span += c == '`' ? "'" : c == '|' ? "\\|" : std::string(1, c);
  }
  return span + '`';
}

constexpr Form kText = {
    [](std::string_view title, std::string_view) { return fmt::format("{}\n", title); },
    [](std::string_view name, std::string_view before, std::string_view now) {
      return fmt::format("  {}: {} -> {}\n", OneLine(name), OneLine(before), OneLine(now));
    }};

constexpr Form kMarkdown = {
    [](std::string_view title, std::string_view first_column) {
      return fmt::format("### {}\n\n| {} | Before | Now |\n|---|---|---|\n", title, first_column);
    },
    [](std::string_view name, std::string_view before, std::string_view now) {
      return fmt::format("| {} | {} | {} |\n", Code(name), Code(before), Code(now));
    }};

}  // namespace

std::string ComparisonText(const Comparison& comparison) {
  return Body(comparison, kText) + OneLine(VerdictLine(comparison)) + '\n';
}

std::string ComparisonMarkdown(const Comparison& comparison) {
  return fmt::format("## perfrig {}\n\n{}", Code(VerdictLine(comparison)),
                     Body(comparison, kMarkdown));
}

}  // namespace perfrig
