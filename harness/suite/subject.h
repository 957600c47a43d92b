// What a case runs against.
#pragma once

#include <array>
#include <string_view>

#include "harness/core/base/flags.h"
#include "harness/core/base/result.h"

namespace perfrig {

enum class Subject : uint8_t {
  kCore = 1 << 0,    // perfrig's own library.
  kMock = 1 << 1,    // The simulated kernel.
  kPerf = 1 << 2,    // A perf binary.
  kKernel = 1 << 3,  // The running kernel and its PMU.
  kTool = 1 << 4,    // Another reader of recordings, through an adapter.
};
template <>
inline constexpr bool kIsFlagBit<Subject> = true;
using Subjects = Flags<Subject>;

inline constexpr Subject kCore = Subject::kCore;
inline constexpr Subject kMock = Subject::kMock;
inline constexpr Subject kPerf = Subject::kPerf;
inline constexpr Subject kKernel = Subject::kKernel;
inline constexpr Subject kTool = Subject::kTool;
inline constexpr std::array kEverySubject = {kCore, kMock, kPerf, kKernel, kTool};

std::string_view SubjectName(Subject subject);
Result<Subject> ParseSubject(std::string_view name);

}  // namespace perfrig
