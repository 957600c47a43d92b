// What kind of kernel a file is.
#pragma once

#include <string>

#include "harness/core/base/bytes.h"
#include "harness/core/base/result.h"

namespace perfrig {

// "x86_64" or "aarch64", as uname has them, for an image that QEMU can boot directly.
Result<std::string> ImageArchitecture(Bytes image);

}  // namespace perfrig
