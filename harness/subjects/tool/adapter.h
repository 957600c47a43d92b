// How to get sample rows out of a reader that does not take perf's arguments.
#pragma once

#include "harness/subjects/tool/tool_rig.h"

namespace perfrig {

struct Adapter {
  // A kind of line: each group of the pattern is the value of one field.
  struct Line {
    Pattern pattern;
    std::vector<std::string> fields;
  };

  bool Gives(const std::string& field) const;
  // What is left of `expected` in the fields that the tool gives. Nothing if no field is left.
  std::optional<ExpectedSamples> Narrow(ExpectedSamples expected) const;
  // Of the machine that the rig has installed.
  Result<std::vector<SampleRow>> Samples(ToolRig& rig) const;
  Result<std::vector<SampleRow>> Parse(std::string_view output) const;

  std::string name;
  SourceLocation location;
  std::vector<std::vector<std::string>> commands;  // In turn. The last one prints the rows.
  Line sample;
  std::optional<Pattern> frame;    // Follows its sample. Its one group is the function's name.
  std::optional<Pattern> ignored;  // Any other line is an error.
  std::vector<std::string> forms = {"file"};
  std::vector<std::pair<std::string, std::string>> skips;  // A pattern of cases, and the reason.
};

}  // namespace perfrig
