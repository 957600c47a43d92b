#include "harness/subjects/kernel/require.h"

#include <gtest/gtest.h>

#include <cstring>

namespace perfrig {

void LeaveCase() {
  // GoogleTest catches this, and takes it that any failure has been reported.
  throw testing::AssertionException(
      testing::TestPartResult(testing::TestPartResult::kSuccess, nullptr, -1, ""));
}

void AbandonCase(const std::string& message) {
  GTEST_MESSAGE_AT_(nullptr, -1, message.c_str(), testing::TestPartResult::kFatalFailure);
  LeaveCase();
}

std::string Errno::ToString() const {
  const char* name = number == 0 ? "accepted" : strerrorname_np(number);
  return name != nullptr ? name : fmt::format("errno {}", number);
}

void PrintTo(Errno value, std::ostream* out) { *out << value.ToString(); }

}  // namespace perfrig
