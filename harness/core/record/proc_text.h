// The plain text of procfs and sysfs.
#pragma once

#include <optional>
#include <string_view>

#include "harness/core/base/system_files.h"

namespace perfrig {

// The value on the first line "NAME: value", or nothing.
std::string_view FieldOf(std::string_view text, std::string_view name);

// The decimal number that a file starts with, if it can be read.
std::optional<int64_t> ReadNumber(const SystemFiles& files, const std::string& path);

// A setting under /proc/sys/kernel, such as "perf_event_paranoid".
std::optional<int64_t> KernelSetting(const SystemFiles& files, std::string_view name);

}  // namespace perfrig
