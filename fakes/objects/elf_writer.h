// Writes a fake object as an ELF file that any tool can read.
#pragma once

#include "fakes/objects/fake_object.h"
#include "harness/core/base/result.h"

namespace perfrig {

// Makes any missing folder above `path`.
Result<void> WriteElf(const FakeObject& object, const std::string& path);

}  // namespace perfrig
