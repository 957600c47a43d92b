// The `expect` of a case.
#pragma once

#include "harness/subjects/tool/expectation.h"
#include "harness/suite/yaml/yaml_map.h"

namespace perfrig {

// One expectation, or a list of them. One that could hold whatever a tool prints is an error.
Result<std::vector<ToolExpectation>> ReadExpectations(const YamlNode& node);

// The keys that say what a command must print: `output`, and how to compare it.
std::vector<YamlField> TextKeys(ExpectedText& text, bool needs_output);

Result<void> ReadYaml(const YamlNode& node, Pattern& into);

// A list of words, or one text that is split at its blanks.
Result<std::vector<std::string>> ReadWords(const YamlNode& node);
// Such words, of which the first is one of `known`. `example` is shown if there are none.
Result<std::vector<std::string>> ReadCommandAmong(const YamlNode& node,
                                                  const std::vector<std::string>& known,
                                                  std::string_view example);
// The same, for the reading commands.
Result<std::vector<std::string>> ReadCommand(const YamlNode& node);

}  // namespace perfrig
