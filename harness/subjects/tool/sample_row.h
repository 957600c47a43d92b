// What a tool says of one sample, in a form that is the same for every tool.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace perfrig {

// The text of each field. Numbers are as FormatValue() gives them.
using SampleRow = std::map<std::string, std::string, std::less<>>;

enum class ValueKind : uint8_t {
  kText,
  kDecimal,
  kHex,
  kTime,    // Nanoseconds. Tools print either that, or seconds with a point.
  kPath,    // An expected name without a slash stands for any path that ends in it.
  kFrames,  // The names of a callchain's functions, innermost first, joined by kFrameSeparator.
};
inline constexpr std::string_view kFrameSeparator = " < ";

struct RowField {
  std::string_view name;
  ValueKind kind;
};

// Null for a name that is no field.
const RowField* FindRowField(std::string_view name);
std::vector<std::string> RowFieldNames();

std::string FormatValue(ValueKind kind, uint64_t number);

// Stores what a tool printed for a field. Text that is not of the field's kind is kept as it is,
// and so equals no expected value.
void SetPrintedValue(std::string_view field, std::string_view printed, SampleRow& row);
void AddFrame(std::string_view function, SampleRow& row);

}  // namespace perfrig
