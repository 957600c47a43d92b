// What a mock machine shows in sysfs and procfs.
#pragma once

#include "fakes/kernel/file_tree.h"
#include "fakes/kernel/mock_machine.h"

namespace perfrig {

inline constexpr std::string_view kMockKernelRelease = "6.12.0-mock";

FileTree FakeSystemFiles(const MockMachine& machine);
// Brings such a tree up to date. Nothing else in it changes as the machine runs.
void UpdateSysctlFiles(const MockMachine& machine, FileTree& tree);

}  // namespace perfrig
