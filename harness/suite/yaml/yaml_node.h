// YAML as people write it, read strictly. Every error begins "FILE:LINE:COLUMN: ".
//
// Anchors, aliases and merge keys are resolved, and a key that stands twice is an error. CRLF and
// a byte-order mark change nothing.
#pragma once

#include <concepts>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "harness/core/base/ids.h"
#include "harness/core/base/result.h"
#include "harness/core/base/source_location.h"

namespace perfrig {

inline constexpr size_t kLongestYamlFile = size_t{64} << 20;
inline constexpr size_t kDeepestYamlNesting = 64;
// With every alias counted as the whole of what it stands for.
inline constexpr size_t kMostYamlNodes = 10'000'000;

struct YamlEntry;

// Cheap to copy, and keeps its part of the document alive.
class YamlNode {
 public:
  // Every document of a file. `path` is only for messages.
  static Result<std::vector<YamlNode>> ParseAll(std::string_view text, const std::string& path);
  // A file of exactly one document.
  static Result<YamlNode> Parse(std::string_view text, const std::string& path);

  bool IsNull() const;
  bool IsScalar() const;
  bool IsList() const;
  bool IsMap() const;
  SourceLocation location() const;

  // An error at this node.
  Failure Fail(std::string_view message) const;
  // "unknown KIND 'this text'; did you mean '...'?", at this node.
  Failure FailUnknown(std::string_view kind, const std::vector<std::string>& known) const;

  Result<std::string> Text() const;
  Result<bool> Bool() const;
  Result<double> Real() const;
  // Decimal or hex, quoted or not, and within T. T may also be a strong number, such as Address.
  template <typename T = uint64_t>
  Result<T> Number() const {
    if constexpr (std::is_enum_v<T>) {
      return T{PERFRIG_TRY(Number<std::underlying_type_t<T>>())};
    } else {
      using Limits = std::numeric_limits<T>;
      return static_cast<T>(PERFRIG_TRY(NumberBetween(Limits::min(), Limits::max())));
    }
  }
  // The place of this node's text among `words`.
  Result<size_t> OneOf(std::string_view kind, const std::vector<std::string>& words) const;

  Result<std::vector<YamlNode>> List() const;
  // A list of texts, or one text alone.
  Result<std::vector<std::string>> Texts() const;
  // The entries of a map whose keys the user chooses, in the file's order.
  Result<std::vector<YamlEntry>> Entries() const;
  // The value under `key`, if this is a map that has it. For a first look: ReadMap() is the strict
  // way.
  std::optional<YamlNode> Find(std::string_view key) const;

 private:
  struct Data;
  class Builder;

  explicit YamlNode(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  // A negative number comes back in two's complement.
  Result<uint64_t> NumberBetween(int64_t least, uint64_t most) const;
  Failure FailType(std::string_view wanted) const;

  std::shared_ptr<const Data> data_;
};

struct YamlEntry {
  std::string name;  // The key's text.
  YamlNode key;
  YamlNode value;
};

}  // namespace perfrig
