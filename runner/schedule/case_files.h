// Where the cases' files are while they run, and afterwards.
#pragma once

#include "harness/suite/case_context.h"

namespace perfrig {

// Cases make and remove tens of thousands of small files, which is slow on a disk. So this points
// an unset TMPDIR at /dev/shm, if that has all that /tmp would offer. A folder that cannot take
// files is an error here, where it cannot pass for a defect of a subject.
Result<void> ChooseTempFolder();

// Copies a failing case's folder to `kept`. Returns a hint if that cannot be done.
std::optional<Hint> KeepFiles(const std::string& files, const std::string& kept);

}  // namespace perfrig
