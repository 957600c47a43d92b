// A file for tasks to map, and what procfs says about a mapping.
#pragma once

#include "fakes/kernel/work.h"
#include "harness/core/base/file_descriptor.h"
#include "harness/suite/case_context.h"

namespace perfrig {

// Sixteen pages that begin as an ELF file with the build id kMappedBuildId.
Result<FileDescriptor> CreateMappedElf(CaseContext& context);

// Fills in the path, device and inode of the task's file mapping at mapping.start.
Result<void> IdentifyMappedFile(Tid tid, TaskMapping& mapping);

}  // namespace perfrig
