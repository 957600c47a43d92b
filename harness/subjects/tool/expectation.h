// What a tool must print, and how its output differs from that.
#pragma once

#include <set>
#include <variant>

#include "harness/core/base/source_location.h"
#include "harness/subjects/tool/pattern.h"
#include "harness/subjects/tool/sample_row.h"
#include "harness/suite/scope.h"

namespace perfrig {

struct ExpectedRow {
  std::vector<std::pair<std::string, std::string>> values;  // Field and value, as in a SampleRow.
  SourceLocation location;
};

// Every sample, in the order of delivery.
struct ExpectedSamples {
  std::set<std::string> Fields() const;

  std::vector<ExpectedRow> rows;
  std::vector<std::string> options;  // Of `script`.
};

struct ExpectedLine {
  std::string text;  // May hold kAnyText.
  SourceLocation location;
};

// Every line that a command prints, apart from blank ones.
struct ExpectedText {
  std::vector<std::string> command;
  std::vector<ExpectedLine> lines;
  std::optional<Pattern> only;  // The lines that count. By default, those that start with no '#'.
  bool exact = false;           // Blanks count too, except at the end of a line.
  bool any_order = false;
  bool from_stderr = false;
  bool fails = false;     // The command must exit with an error.
  std::string from_file;  // What it writes there counts, instead of what it prints.
};

struct ToolExpectation {
  bool AppliesTo(Version version) const { return !versions || versions->Contains(version); }

  std::variant<ExpectedSamples, ExpectedText> output;
  std::optional<VersionRange> versions;  // Of perf. By default, all.
  SourceLocation location;
};

struct Mismatch {
  SourceLocation location;
  std::string message;
};

// One for each row or line that is wrong, missing or extra. An extra one is placed at `whole`.
std::vector<Mismatch> Compare(const ExpectedSamples& expected, const std::vector<SampleRow>& actual,
                              const SourceLocation& whole);
std::vector<Mismatch> Compare(const ExpectedText& expected, std::string_view actual,
                              const SourceLocation& whole);

}  // namespace perfrig
