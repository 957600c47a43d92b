#include "harness/subjects/tool_fixtures/expectation_yaml.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "harness/core/base/text.h"
#include "harness/subjects/tool/text_lines.h"
#include "harness/subjects/tool/tool_rig.h"
#include "harness/subjects/tool_fixtures/yaml_values.h"

namespace perfrig {
namespace {

Result<std::string> ReadValue(const YamlNode& node, ValueKind kind) {
  switch (kind) {
    case ValueKind::kText:
    case ValueKind::kPath:
      // Unquoted, [unknown] and [kernel] are lists of one word to YAML.
      if (node.IsList() && node.List()->size() == 1) {
        return fmt::format("[{}]", PERFRIG_TRY(node.List()->front().Text()));
      }
      return node.Text();
    case ValueKind::kFrames: {
      std::vector<std::string> frames;
      for (const YamlNode& frame : PERFRIG_TRY(node.List())) {
        frames.push_back(PERFRIG_TRY(ReadValue(frame, ValueKind::kText)));
      }
      if (frames.empty()) return node.Fail("expected at least one frame");
      return absl::StrJoin(frames, std::string(kFrameSeparator));
    }
    default:
      if (kind == ValueKind::kDecimal && node.Text().value_or("") == "-1") return "-1";
      return FormatValue(kind, PERFRIG_TRY(node.Number()));
  }
}

Result<void> ReadRows(const YamlNode& node, std::vector<ExpectedRow>& rows) {
  for (const YamlNode& item : PERFRIG_TRY(node.List())) {
    ExpectedRow& row = rows.emplace_back(ExpectedRow{.location = item.location()});
    for (const YamlEntry& entry : PERFRIG_TRY(item.Entries())) {
      const RowField* field = FindRowField(entry.name);
      if (!field) return entry.key.FailUnknown("key", RowFieldNames());
      row.values.emplace_back(entry.name, PERFRIG_TRY(ReadValue(entry.value, field->kind)));
    }
    if (row.values.empty())
      return item.Fail("this row checks nothing: give a field, such as 'sym'");
  }
  if (rows.empty()) return node.Fail("this checks nothing: give at least one sample");
  return {};
}

// Text, or a list of texts. The lines of a block start below its '|'.
Result<void> ReadLines(const YamlNode& node, std::vector<ExpectedLine>& lines) {
  for (const YamlNode& item : OneOrMany(node)) {
    const std::string text = PERFRIG_TRY(item.Text());
    SourceLocation location = item.location();
    for (const absl::string_view piece : absl::StrSplit(text, '\n')) {
      if (text.ends_with('\n')) ++location.line;
      for (std::string& line : NonBlankLines({piece.data(), piece.size()})) {
        if (CollapseBlanks(absl::StrReplaceAll(line, {{std::string(kAnyText), ""}})).empty()) {
          return item.Fail("a line of nothing but wildcards checks nothing");
        }
        lines.push_back({std::move(line), location});
      }
    }
  }
  if (lines.empty()) return node.Fail("this checks nothing: give at least one line");
  return {};
}

Result<ToolExpectation> ReadExpectation(const YamlNode& node) {
  ToolExpectation expectation{.location = node.location()};
  ExpectedSamples samples;
  ExpectedText text;
  const std::vector<YamlField> sample_keys = {
      Required("samples", [&](const YamlNode& rows) { return ReadRows(rows, samples.rows); }),
      Optional("options", Into(samples.options, ReadWords))};
  std::vector<YamlField> text_keys = TextKeys(text, /*needs_output=*/true);
  text_keys.insert(text_keys.begin(), Required("run", Into(text.command, ReadCommand)));

  const bool is_text = node.Find("run") || node.Find("output");
  std::vector<YamlField> keys = is_text ? text_keys : sample_keys;
  // With neither kind in sight, a misspelt key may be of either.
  if (!is_text && !node.Find("samples"))
    keys.insert(keys.end(), text_keys.begin(), text_keys.end());
  keys.push_back(Optional("version", expectation.versions));
  PERFRIG_TRY(ReadMap(node, keys));
  if (is_text) {
    expectation.output = std::move(text);
  } else {
    expectation.output = std::move(samples);
  }
  return expectation;
}

}  // namespace

std::vector<YamlField> TextKeys(ExpectedText& text, bool needs_output) {
  YamlField output =
      Optional("output", [&](const YamlNode& lines) { return ReadLines(lines, text.lines); });
  output.required = needs_output;
  return {output,
          Optional("only", text.only),
          Optional("exact", text.exact),
          Optional("any_order", text.any_order),
          Optional("stream", Word(text.from_stderr, {"stdout", "stderr"})),
          Optional("fails", text.fails),
          Optional("file", Into(text.from_file, ReadInnerPath))};
}

Result<std::vector<std::string>> ReadWords(const YamlNode& node) {
  if (!node.IsScalar()) return node.Texts();
  return std::vector<std::string>(
      absl::StrSplit(*node.Text(), absl::ByAnyChar(" \t\n"), absl::SkipEmpty()));
}

Result<void> ReadYaml(const YamlNode& node, Pattern& into) {
  const Result<Pattern> pattern = Pattern::Compile(PERFRIG_TRY(node.Text()));
  if (!pattern) return node.Fail(pattern.error().message);
  into = *pattern;
  return {};
}

Result<std::vector<std::string>> ReadCommandAmong(const YamlNode& node,
                                                  const std::vector<std::string>& known,
                                                  std::string_view example) {
  std::vector<std::string> words = PERFRIG_TRY(ReadWords(node));
  if (words.empty()) return node.Fail(fmt::format("expected a command, such as '{}'", example));
  if (std::ranges::count(known, words[0])) return words;
  return node.Fail(UnknownWordMessage("command", words[0], known));
}

Result<std::vector<std::string>> ReadCommand(const YamlNode& node) {
  return ReadCommandAmong(node, ReadingCommands(), "report --stdio");
}

Result<std::vector<ToolExpectation>> ReadExpectations(const YamlNode& node) {
  std::vector<ToolExpectation> expectations;
  for (const YamlNode& item : OneOrMany(node)) {
    expectations.push_back(PERFRIG_TRY(ReadExpectation(item)));
  }
  if (expectations.empty()) return node.Fail("this checks nothing: give 'samples', or 'run'");
  return expectations;
}

}  // namespace perfrig
