#include "harness/subjects/tool/sample_row.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/core/base/text.h"

namespace perfrig {
namespace {

constexpr auto kRowFields = std::to_array<RowField>({
    {"comm", ValueKind::kText},
    {"pid", ValueKind::kDecimal},
    {"tid", ValueKind::kDecimal},
    {"cpu", ValueKind::kDecimal},
    {"time", ValueKind::kTime},
    {"period", ValueKind::kDecimal},
    {"event", ValueKind::kText},
    {"addr", ValueKind::kHex},
    {"ip", ValueKind::kHex},
    {"sym", ValueKind::kText},
    {"symoff", ValueKind::kHex},
    {"dso", ValueKind::kPath},
    {"callchain", ValueKind::kFrames},
});

std::optional<uint64_t> ParseNumber(ValueKind kind, std::string text) {
  constexpr size_t kNanosecondDigits = 9;
  if (kind == ValueKind::kHex && !text.starts_with("0x")) text.insert(0, "0x");
  if (const size_t point = text.find('.'); kind == ValueKind::kTime && point != std::string::npos) {
    text.erase(point, 1).resize(point + kNanosecondDigits, '0');
  }
  return ParseUnsigned(text);
}

}  // namespace

const RowField* FindRowField(std::string_view name) {
  const auto* found = std::ranges::find(kRowFields, name, &RowField::name);
  return found == kRowFields.end() ? nullptr : found;
}

std::vector<std::string> RowFieldNames() {
  std::vector<std::string> names;
  for (const RowField& field : kRowFields) names.emplace_back(field.name);
  return names;
}

std::string FormatValue(ValueKind kind, uint64_t number) {
  return kind == ValueKind::kHex ? fmt::format("{:#x}", number) : std::to_string(number);
}

void SetPrintedValue(std::string_view field, std::string_view printed, SampleRow& row) {
  const ValueKind kind = FindRowField(field)->kind;
  std::string& value = row[std::string(field)] = printed;
  if (kind != ValueKind::kDecimal && kind != ValueKind::kHex && kind != ValueKind::kTime) return;
  if (const auto number = ParseNumber(kind, value)) value = FormatValue(kind, *number);
}

void AddFrame(std::string_view function, SampleRow& row) {
  std::string& frames = row["callchain"];
  if (!frames.empty()) frames += kFrameSeparator;
  frames += function;
}

}  // namespace perfrig
