#include "harness/subjects/tool/expectation.h"

#include <algorithm>
#include <functional>

#include "harness/core/base/text.h"
#include "harness/subjects/tool/text_lines.h"

namespace perfrig {
namespace {

// The places of an expected item and of the actual one that stands for it. One may be absent.
struct Pairing {
  std::optional<size_t> expected;
  std::optional<size_t> actual;
};

using Matches = std::function<bool(size_t expected, size_t actual)>;

// Pairs in order, and skips a surplus item where that lets the next pair match. So one lost row
// does not make all later ones wrong.
std::vector<Pairing> DifferencesInOrder(size_t expected, size_t actual, const Matches& matches) {
  std::vector<Pairing> differences;
  for (size_t e = 0, a = 0; e < expected || a < actual;) {
    const size_t expected_left = expected - e, actual_left = actual - a;
    if (expected_left > 0 && actual_left > 0 && matches(e, a)) {
      ++e, ++a;
    } else if (expected_left > actual_left &&
               (actual_left == 0 || matches(e + 1, a) || matches(expected - actual_left, a))) {
      differences.push_back({e++, std::nullopt});
    } else if (actual_left > expected_left &&
               (expected_left == 0 || matches(e, a + 1) || matches(e, actual - expected_left))) {
      differences.push_back({std::nullopt, a++});
    } else {
      differences.push_back({e++, a++});
    }
  }
  return differences;
}

// For each actual item, the expected one that it stands for.
using Owners = std::vector<std::optional<size_t>>;

// Finds an actual item for expected item `e`. If all that match are taken, an owner has to move on
// to another: a line with a wildcard may hold the only one that a stricter line matches.
bool Claim(size_t e, const Matches& matches, Owners& owners, std::vector<bool>& contested) {
  for (size_t a = 0; a < owners.size(); ++a) {
    if (owners[a] || !matches(e, a)) continue;
    owners[a] = e;
    return true;
  }
  for (size_t a = 0; a < owners.size(); ++a) {
    if (!owners[a] || contested[a] || !matches(e, a)) continue;
    contested[a] = true;
    if (!Claim(*owners[a], matches, owners, contested)) continue;
    owners[a] = e;
    return true;
  }
  return false;
}

std::vector<Pairing> DifferencesInAnyOrder(size_t expected, size_t actual, const Matches& matches) {
  std::vector<Pairing> differences;
  Owners owners(actual);
  for (size_t e = 0; e < expected; ++e) {
    std::vector<bool> contested(actual);
    if (!Claim(e, matches, owners, contested)) differences.push_back({e, std::nullopt});
  }
  for (size_t a = 0, next = 0; a < actual; ++a) {
    if (owners[a]) continue;
    if (next == differences.size()) differences.emplace_back();
    differences[next++].actual = a;
  }
  return differences;
}

std::string SideBySide(std::string_view heading, std::string_view expected,
                       std::string_view actual) {
  return fmt::format("{}\n  expected  {}\n  actual    {}", heading, expected, actual);
}

constexpr std::string_view kNothing = "(nothing)";

// The row's value of a field, in as much detail as `expected` has.
std::string ValueLike(const std::string& field, const std::string& expected, const SampleRow& row) {
  const auto found = row.find(field);
  if (found == row.end()) return std::string(kNothing);
  const std::string& value = found->second;
  const bool name_only =
      FindRowField(field)->kind == ValueKind::kPath && expected.find('/') == std::string::npos;
  return name_only ? value.substr(value.rfind('/') + 1) : value;
}

bool RowMatches(const ExpectedRow& expected, const SampleRow& actual) {
  return std::ranges::all_of(expected.values, [&](const auto& value) {
    return value.second == ValueLike(value.first, value.second, actual);
  });
}

// "sample 3 (pid 100, ip 0x400320)"
std::string SampleHeading(size_t index, const SampleRow& row) {
  std::string known;
  for (const char* field : {"pid", "ip"}) {
    const auto found = row.find(field);
    if (found == row.end()) continue;
    known += fmt::format("{}{} {}", known.empty() ? " (" : ", ", field, found->second);
  }
  return fmt::format("sample {}{}{}", index + 1, known, known.empty() ? "" : ")");
}

// Both rows as "FIELD VALUE" cells, in columns.
std::pair<std::string, std::string> Cells(const ExpectedRow& expected, const SampleRow& actual) {
  constexpr size_t kGap = 3;
  std::string upper, lower;
  for (const auto& [field, value] : expected.values) {
    const size_t start = upper.empty() ? 0 : std::max(upper.size(), lower.size()) + kGap;
    upper = fmt::format("{:{}}{} {}", upper, start, field, value);
    lower = fmt::format("{:{}}{} {}", lower, start, field, ValueLike(field, value, actual));
  }
  return {upper, lower};
}

Mismatch DescribeRows(const ExpectedSamples& expected, const std::vector<SampleRow>& actual,
                      Pairing pair, const SourceLocation& whole) {
  if (!pair.expected) {
    const SampleRow& extra = actual[*pair.actual];
    ExpectedRow shown;
    for (const std::string& field : expected.Fields()) shown.values.emplace_back(field, "");
    return {whole,
            SideBySide(SampleHeading(*pair.actual, extra), kNothing, Cells(shown, extra).second)};
  }
  const ExpectedRow& row = expected.rows[*pair.expected];
  const SampleRow found = pair.actual ? actual[*pair.actual] : SampleRow();
  const auto [upper, lower] = Cells(row, found);
  return {row.location,
          SideBySide(SampleHeading(*pair.expected, found), upper, pair.actual ? lower : kNothing)};
}

std::vector<std::string> LinesThatCount(const ExpectedText& expected, std::string_view output) {
  std::vector<std::string> lines;
  for (const std::string& line : NonBlankLines(output)) {
    if (line.starts_with("# (Tip: ")) continue;  // report picks one at random.
    if (expected.only ? !expected.only->Match(line) : line[0] == '#') continue;
    lines.push_back(expected.exact ? line : CollapseBlanks(line));
  }
  return lines;
}

}  // namespace

std::set<std::string> ExpectedSamples::Fields() const {
  std::set<std::string> fields;
  for (const ExpectedRow& row : rows) {
    for (const auto& [field, value] : row.values) fields.insert(field);
  }
  return fields;
}

std::vector<Mismatch> Compare(const ExpectedSamples& expected, const std::vector<SampleRow>& actual,
                              const SourceLocation& whole) {
  const auto matches = [&](size_t e, size_t a) { return RowMatches(expected.rows[e], actual[a]); };
  std::vector<Mismatch> mismatches;
  for (const Pairing pair : DifferencesInOrder(expected.rows.size(), actual.size(), matches)) {
    mismatches.push_back(DescribeRows(expected, actual, pair, whole));
  }
  return mismatches;
}

std::vector<Mismatch> Compare(const ExpectedText& expected, std::string_view actual,
                              const SourceLocation& whole) {
  std::vector<std::string> wanted;
  for (const ExpectedLine& line : expected.lines) {
    wanted.push_back(expected.exact ? line.text : CollapseBlanks(line.text));
  }
  const std::vector<std::string> found = LinesThatCount(expected, actual);
  const auto matches = [&](size_t e, size_t a) { return LineMatches(wanted[e], found[a]); };
  const auto differences = expected.any_order ? DifferencesInAnyOrder : DifferencesInOrder;

  std::vector<Mismatch> mismatches;
  for (const auto [e, a] : differences(wanted.size(), found.size(), matches)) {
    const std::string heading =
        fmt::format("line {} of {}", (e ? *e : *a) + 1, ShellQuote(expected.command));
    mismatches.push_back(
        {e ? expected.lines[*e].location : whole,
         SideBySide(heading, e ? wanted[*e] : kNothing, a ? found[*a] : kNothing)});
  }
  return mismatches;
}

}  // namespace perfrig
