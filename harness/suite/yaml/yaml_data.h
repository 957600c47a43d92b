// Inside a YamlNode.
#pragma once

#include "harness/suite/yaml/yaml_node.h"

namespace perfrig {

struct YamlNode::Data {
  enum class Kind : uint8_t { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  std::shared_ptr<const std::string> path;
  int line = 0;
  int column = 0;
  std::string text;
  std::vector<YamlNode> children;  // In a map, keys and values alternate.
  // Of the tree under this node, with aliases written out.
  size_t expanded_nodes = 1;
  size_t depth = 1;
};

}  // namespace perfrig
