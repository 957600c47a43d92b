// Readers for the kinds of value that machines are made of. Each is a target for ReadMap().
#pragma once

#include "harness/core/base/bytes.h"
#include "harness/core/base/flags.h"
#include "harness/suite/yaml/yaml_map.h"

namespace perfrig {

// One of `words`, as its place among them.
template <typename T>
YamlReader Word(T& into, std::vector<std::string> words) {
  return [&into, words = std::move(words)](const YamlNode& node) -> Result<void> {
    into = static_cast<T>(PERFRIG_TRY(node.OneOf("word", words)));
    return {};
  };
}

// `read` takes a node and returns a Result of the variable's type.
template <typename T, typename Read>
YamlReader Into(T& variable, Read read) {
  return [&variable, read](const YamlNode& node) -> Result<void> {
    variable = PERFRIG_TRY(read(node));
    return {};
  };
}

// The items of a list, or one value that stands alone.
std::vector<YamlNode> OneOrMany(const YamlNode& node);

// One or several of `names`, which name the bits from the lowest up.
Result<uint64_t> ReadBits(const YamlNode& node, const std::vector<std::string>& names);

template <typename Bit>
YamlReader Bits(Flags<Bit>& into, std::vector<std::string> names) {
  return [&into, names = std::move(names)](const YamlNode& node) -> Result<void> {
    into = Flags<Bit>::FromBits(PERFRIG_TRY(ReadBits(node, names)));
    return {};
  };
}

// Pairs of hex digits, with any blanks between them.
YamlReader HexBytes(std::vector<std::byte>& into, size_t most = SIZE_MAX);

// A path that stays inside the folder which the machine is written to.
Result<std::string> ReadInnerPath(const YamlNode& node);

}  // namespace perfrig
