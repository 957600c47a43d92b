// Whether a preload library can get under a program.
#pragma once

#include "harness/core/base/result.h"

namespace perfrig {

// An error says why not. A script is judged by its interpreter.
Result<void> CheckInterceptable(const std::string& path);

}  // namespace perfrig
