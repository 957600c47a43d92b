// The kernel of a perfrig that runs under `perfrig mock`. Being static, it loads no preload
// library.
#pragma once

#include <memory>

#include "harness/core/kernel/kernel.h"

namespace perfrig {

// The mock's if this process runs under it, and else Linux.
std::unique_ptr<Kernel> KernelOfThisProcess();

}  // namespace perfrig
