#include "harness/suite/yaml/yaml_node.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <cmath>

#include "harness/core/base/text.h"
#include "harness/suite/yaml/yaml_data.h"

namespace perfrig {

bool YamlNode::IsNull() const { return data_->kind == Data::Kind::kNull; }
bool YamlNode::IsScalar() const { return data_->kind == Data::Kind::kScalar; }
bool YamlNode::IsList() const { return data_->kind == Data::Kind::kList; }
bool YamlNode::IsMap() const { return data_->kind == Data::Kind::kMap; }

SourceLocation YamlNode::location() const { return {data_->path, data_->line, data_->column}; }

Failure YamlNode::Fail(std::string_view message) const {
  return perfrig::Fail("{}: {}", location().ToString(), message);
}

Failure YamlNode::FailUnknown(std::string_view kind, const std::vector<std::string>& known) const {
  return Fail(UnknownWordMessage(kind, data_->text(), known));
}

Failure YamlNode::FailType(std::string_view wanted) const {
  const std::string found = IsScalar() ? fmt::format("'{:.60}'", data_->text())
                            : IsList() ? "a list"
                            : IsMap()  ? "a map"
                                       : "nothing";
  return Fail(fmt::format("expected {}, found {}", wanted, found));
}

Result<std::string> YamlNode::Text() const {
  if (!IsScalar()) return FailType("text");
  return std::string(data_->text());
}

Result<bool> YamlNode::Bool() const {
  const std::string word = absl::AsciiStrToLower(std::string(data_->text()));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return FailType("true or false");
}

Result<double> YamlNode::Real() const {
  double value = 0;
  if (!absl::SimpleAtod(std::string(data_->text()), &value) || !std::isfinite(value))
    return FailType("a number");
  return value;
}

Result<uint64_t> YamlNode::NumberBetween(int64_t least, uint64_t most) const {
  std::string digits(absl::StripAsciiWhitespace(std::string(data_->text())));
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.erase(0, 1);
  if (!digits.starts_with('_')) std::erase(digits, '_');
  const std::optional<uint64_t> size = ParseUnsigned(digits);
  if (!size) return FailType("a whole number of at most 64 bits, in decimal or as 0x hex");
  // Octal in YAML 1.1 and in C, decimal in YAML 1.2, and often meant as hex.
  if (*size > 7 && digits[0] == '0' && absl::ascii_isdigit(digits[1])) {
    return Fail(
        fmt::format("'{}' is ambiguous: drop the leading zero, or write 0x for hex", digits));
  }
  if (*size > (negative ? 0 - static_cast<uint64_t>(least) : most)) {
    return FailType(fmt::format("a number from {} to {}", least, most));
  }
  return negative ? 0 - *size : *size;
}

Result<size_t> YamlNode::OneOf(std::string_view kind, const std::vector<std::string>& words) const {
  const auto found = std::find(words.begin(), words.end(), PERFRIG_TRY(Text()));
  if (found == words.end()) return FailUnknown(kind, words);
  return static_cast<size_t>(found - words.begin());
}

Result<std::vector<YamlNode>> YamlNode::List() const {
  if (!IsList()) return FailType("a list");
  std::vector<YamlNode> items;
  for (const Data* item : data_->children()) items.push_back(YamlNode({data_, item}));
  return items;
}

Result<std::vector<std::string>> YamlNode::Texts() const {
  if (IsScalar()) return std::vector{*Text()};
  std::vector<std::string> texts;
  for (const YamlNode& item : PERFRIG_TRY(List())) texts.push_back(PERFRIG_TRY(item.Text()));
  return texts;
}

Result<std::vector<YamlEntry>> YamlNode::Entries() const {
  if (!IsMap()) return FailType("a map");
  const auto children = data_->children();
  std::vector<YamlEntry> entries;
  for (size_t i = 0; i < children.size(); i += 2) {
    entries.push_back({std::string(children[i]->text()), YamlNode({data_, children[i]}),
                       YamlNode({data_, children[i + 1]})});
  }
  return entries;
}

std::optional<YamlNode> YamlNode::Find(std::string_view key) const {
  const auto children = data_->children();
  for (size_t i = 0; IsMap() && i < children.size(); i += 2) {
    if (children[i]->text() == key) return YamlNode({data_, children[i + 1]});
  }
  return std::nullopt;
}

}  // namespace perfrig
