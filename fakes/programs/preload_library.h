// Getting one of the libraries of fakes/preload under a program.
#pragma once

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/subprocess.h"

namespace perfrig {

enum class PreloadLibrary : uint8_t { kMockKernel, kForkServer };

// An error says why no library can get under it. A script is judged by its interpreter.
Result<void> CheckInterceptable(const std::string& path);

// Makes the program load the library, which it can for as long as the descriptor is open.
Result<FileDescriptor> Preload(PreloadLibrary library, Program& program);

// With a separator, the value goes in front of what the variable had.
void SetVariable(Program& program, std::string_view name, std::string value, char separator = '\0');

}  // namespace perfrig
