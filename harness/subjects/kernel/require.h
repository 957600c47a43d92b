// Steps that a case cannot go on without.
#pragma once

#include <iosfwd>

#include "harness/core/base/result.h"

namespace perfrig {

// Leaves the running case's body, from any depth.
[[noreturn]] void LeaveCase();
// The same, as a failure.
[[noreturn]] void AbandonCase(const std::string& message);

template <typename T>
T Require(std::string_view step, Result<T> result) {
  if (!result) AbandonCase(fmt::format("cannot {}: {}", step, result.error().ToString()));
  return TakeValue(result);
}

// How a call ended. Compare it with an E constant or with kAccepted; it prints by name.
struct Errno {
  template <typename T>
  static Errno Of(const Result<T>& result) {
    return {result ? 0 : result.error().error_number};
  }

  bool operator==(const Errno&) const = default;
  bool operator==(int other) const { return number == other; }
  std::string ToString() const;

  int number = 0;
};

inline constexpr int kAccepted = 0;

void PrintTo(Errno value, std::ostream* out);

}  // namespace perfrig
