// Inside a YamlNode. All of a file's nodes lie in one arena, which every YamlNode of it shares.
// They are kept small because each case's fork pays for the size of the runner's heap.
#pragma once

#include <span>

#include "harness/suite/yaml/yaml_node.h"

namespace perfrig {

struct YamlNode::Data {
  enum class Kind : uint8_t { kNull, kScalar, kList, kMap };

  std::string_view text() const {
    return kind == Kind::kScalar ? std::string_view(static_cast<const char*>(content), size) : "";
  }
  // In a map, keys and values alternate.
  std::span<const Data* const> children() const {
    if (kind == Kind::kScalar) return {};
    return {static_cast<const Data* const*>(content), size};
  }

  const char* path = nullptr;
  int line = 0;
  int column = 0;
  Kind kind = Kind::kNull;
  uint32_t size = 0;
  const void* content = nullptr;
};

}  // namespace perfrig
