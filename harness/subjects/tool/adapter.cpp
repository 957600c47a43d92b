#include "harness/subjects/tool/adapter.h"

#include <algorithm>

#include "harness/subjects/tool/text_lines.h"

namespace perfrig {

bool Adapter::Gives(const std::string& field) const {
  return field == "callchain" ? frame.has_value() : std::ranges::count(sample.fields, field) != 0;
}

std::optional<ExpectedSamples> Adapter::Narrow(ExpectedSamples expected) const {
  for (ExpectedRow& row : expected.rows) {
    std::erase_if(row.values, [&](const auto& value) { return !Gives(value.first); });
  }
  if (expected.Fields().empty() || !expected.options.empty()) return std::nullopt;
  return expected;
}

Result<std::vector<SampleRow>> Adapter::Samples(ToolRig& rig) const {
  std::string output;
  for (const std::vector<std::string>& command : commands) {
    output = PERFRIG_TRY(rig.OutputOf(command));
  }
  return Parse(output);
}

Result<std::vector<SampleRow>> Adapter::Parse(std::string_view output) const {
  std::vector<SampleRow> rows;
  for (const std::string& line : NonBlankLines(output)) {
    if (ignored && ignored->Match(line)) continue;
    if (const auto function = frame && !rows.empty() ? frame->Match(line) : std::nullopt) {
      AddFrame(function->front(), rows.back());
      continue;
    }
    const auto values = sample.pattern.Match(line);
    if (!values) return Fail("{} printed a line that its adapter does not know:\n  {}", name, line);
    rows.emplace_back();
    for (size_t i = 0; i < values->size(); ++i) {
      SetPrintedValue(sample.fields[i], (*values)[i], rows.back());
    }
  }
  return rows;
}

}  // namespace perfrig
