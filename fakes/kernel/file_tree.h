// Files that are described in memory, and put on disk for another program to read.
#pragma once

#include <map>
#include <string>

#include "harness/core/base/result.h"

namespace perfrig {

// The content of each file, by absolute path. Folders are implied.
using FileTree = std::map<std::string, std::string>;

// Leaves exactly the tree under `root`, so that ROOT/sys can stand in for /sys. Files that are
// right already stay as they are, since reading one costs far less than making it.
Result<void> WriteFileTree(const FileTree& tree, const std::string& root);

}  // namespace perfrig
