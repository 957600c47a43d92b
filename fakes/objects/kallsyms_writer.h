// The /proc/kallsyms of a fake machine.
#pragma once

#include <span>
#include <string>

#include "fakes/objects/fake_object.h"

namespace perfrig {

// The symbols of the kernels and modules among `objects`, in the order given.
std::string KallsymsText(std::span<const FakeObject> objects);

}  // namespace perfrig
