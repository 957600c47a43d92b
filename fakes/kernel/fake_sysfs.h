// What a mock machine shows in sysfs and procfs.
#pragma once

#include <map>
#include <string>

#include "fakes/kernel/mock_machine.h"

namespace perfrig {

inline constexpr std::string_view kMockKernelRelease = "6.12.0-mock";

// The content of each file, by absolute path. Folders are implied.
using FileTree = std::map<std::string, std::string>;

FileTree FakeSystemFiles(const MockMachine& machine);
// Brings such a tree up to date. Nothing else in it changes as the machine runs.
void UpdateSysctlFiles(const MockMachine& machine, FileTree& tree);

// Leaves exactly the tree under `root`, so that ROOT/sys can stand in for /sys. Files that are
// right already stay as they are, since reading one costs far less than making it.
Result<void> WriteFileTree(const FileTree& tree, const std::string& root);

}  // namespace perfrig
