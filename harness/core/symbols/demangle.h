// C++ and Rust names as perf shows them: without parameters, return types or hashes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace perfrig {

// Nothing if the name is not mangled.
std::optional<std::string> Demangle(std::string_view name);

}  // namespace perfrig
