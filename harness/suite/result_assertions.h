// GoogleTest assertions on a Result, for cases and for unit tests. Header only.
#pragma once

#include <gtest/gtest.h>

#include "harness/core/base/ids.h"
#include "harness/core/base/result.h"

namespace perfrig {

// GoogleTest finds these. Without them it prints the types as raw bytes.
template <StrongNumber T>
void PrintTo(const T& value, std::ostream* out) {
  *out << (Position<T> ? fmt::format("{:#x}", value) : fmt::format("{}", value));
}

template <typename T>
void PrintTo(const Result<T>& result, std::ostream* out) {
  *out << (result ? "success" : "error: " + result.error().ToString());
}

// The error's text, to compare or match; "(no error)" after a success.
template <typename T>
std::string ErrorOf(const Result<T>& result) {
  return result ? "(no error)" : result.error().ToString();
}

// The errno of a failed call; 0 after a success.
template <typename T>
int ErrnoOf(const Result<T>& result) {
  return result ? 0 : result.error().error_number;
}

}  // namespace perfrig

// The value of a Result. On an error, fails the test and returns from the calling void function.
#define ASSERT_OK(...)                                                                          \
  ({                                                                                            \
    auto perfrig_asserted = (__VA_ARGS__);                                                      \
    if (!perfrig_asserted) FAIL() << #__VA_ARGS__ ": " << ::perfrig::ErrorOf(perfrig_asserted); \
    ::perfrig::TakeValue(perfrig_asserted);                                                     \
  })

#define EXPECT_OK(...)                                                \
  if (const auto perfrig_expected = (__VA_ARGS__); !perfrig_expected) \
  ADD_FAILURE() << #__VA_ARGS__ ": " << ::perfrig::ErrorOf(perfrig_expected)
