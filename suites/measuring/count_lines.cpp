#include "suites/measuring/count_lines.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <cmath>
#include <deque>
#include <map>

#include "harness/subjects/tool/text_lines.h"

namespace perfrig {
namespace {

using Words = std::deque<std::string>;

std::string Take(Words& words) {
  if (words.empty()) return "";
  std::string first = std::move(words.front());
  words.pop_front();
  return first;
}

std::string WithoutPercent(const std::string& text) { return text.substr(0, text.find('%')); }

void TakePlace(Words& words, StatPlace place, CountLine& row) {
  if (place != StatPlace::kNone) row.place = CollapseBlanks(Take(words));
  if (place == StatPlace::kNameAndCpus) row.cpus = Take(words);
}

CountLine FromCsv(const std::string& line, StatPlace place) {
  Words words = absl::StrSplit(line, ';');
  CountLine row;
  TakePlace(words, place, row);
  for (std::string* field : {&row.value, &row.unit, &row.event}) *field = Take(words);
  if (!words.empty() && words.front().ends_with('%')) row.noise = WithoutPercent(Take(words));
  for (std::string* field :
       {&row.running_time, &row.running_percent, &row.metric, &row.metric_unit})
    *field = Take(words);
  return row;
}

// Not through a JSON parser, which would lose how many decimals a number was printed with.
CountLine FromJson(const std::string& line) {
  std::map<std::string, std::string> fields;
  for (const std::string& member :
       Words(absl::StrSplit(absl::StrReplaceAll(line, {{"{", ""}, {"}", ""}}), ", \""))) {
    const std::pair<std::string, std::string> pair =
        absl::StrSplit(absl::StrReplaceAll(member, {{"\"", ""}}), absl::MaxSplits(" : ", 1));
    fields.insert(pair);
  }
  const std::string cpu = fields["cpu"].empty() ? "" : "CPU" + fields["cpu"];
  return {
      cpu + fields["core"] + fields["die"] + fields["socket"] + fields["node"] + fields["interval"],
      fields["aggregate-number"] + fields["counters"],
      fields["counter-value"],
      fields["unit"],
      fields["event"],
      fields["variance"],
      fields["event-runtime"],
      fields["pcnt-running"],
      fields["metric-value"],
      fields["metric-unit"]};
}

// PLACE CPUS VALUE UNIT EVENT # METRIC METRIC-UNIT ( +- NOISE% ) (RUNNING%)
CountLine FromTable(std::string line, StatPlace place) {
  CountLine row;
  for (size_t open = 0; line.ends_with(')') && (open = line.rfind('(')) != std::string::npos;) {
    const size_t sign = line.find("+-", open);
    const bool noise = sign != std::string::npos;
    (noise ? row.noise : row.running_percent) =
        CollapseBlanks(WithoutPercent(line.substr(noise ? sign + 2 : open + 1)));
    line = CollapseBlanks(line.substr(0, open));
  }
  const std::pair<std::string, std::string> halves =
      absl::StrSplit(absl::StrReplaceAll(line, {{"<not ", "<not_"}}), '#');
  Words words = absl::StrSplit(halves.first, ' ', absl::SkipEmpty());
  TakePlace(words, place, row);
  row.value = absl::StrReplaceAll(Take(words), {{"_", " "}});
  if (words.size() > 1) row.unit = Take(words);
  row.event = Take(words);
  words = absl::StrSplit(halves.second, ' ', absl::SkipEmpty());
  row.metric = WithoutPercent(Take(words));
  row.metric_unit = absl::StrJoin(words, " ");
  return row;
}

}  // namespace

std::string_view FlagOf(StatForm form) {
  return form == StatForm::kTable ? "" : form == StatForm::kCsv ? "-x;" : "-j";
}

std::vector<CountLine> ParseCountLines(std::string_view text, StatForm form, StatPlace place) {
  std::vector<CountLine> rows;
  for (const std::string& line : NonBlankLines(text)) {
    const CountLine row = form == StatForm::kJson  ? FromJson(line)
                          : form == StatForm::kCsv ? FromCsv(line, place)
                                                   : FromTable(line, place);
    const bool is_count =
        !row.value.empty() && (std::isdigit(row.value[0]) != 0 || row.value[0] == '<');
    if (is_count && !row.event.empty() && line.find(" seconds ") == std::string::npos)
      rows.push_back(row);
  }
  return rows;
}

bool IsPrinted(double value, const std::string& printed) {
  double number = 0;
  const size_t point = printed.find('.');
  const auto decimals =
      static_cast<double>(point == std::string::npos ? 0 : printed.size() - point - 1);
  // Exactly half of the last digit could go either way, and a double has about 15 digits.
  const double slack = 0.5001 * std::pow(10, -decimals) + 1e-14 * std::abs(value);
  return absl::SimpleAtod(printed, &number) && std::abs(number - value) <= slack;
}

}  // namespace perfrig
