// The whole file system of a VM.
#pragma once

#include <string>

#include "harness/core/base/bytes.h"
#include "harness/core/base/result.h"

namespace perfrig {

inline constexpr const char* kGuestRequestPath = "/request";

// A cpio archive with `program` as /init, the request, and the few devices that are needed even
// in a kernel without devtmpfs. Needs no privilege.
Result<void> WriteInitramfs(const std::string& path, Bytes program, std::string_view request);

}  // namespace perfrig
