// Errors as values. The library never logs, exits or aborts on input: it returns a Result.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace perfrig {

struct Error {
  std::string message;             // Context first, cause last: "a.data: attrs: too short".
  std::optional<uint64_t> offset;  // The byte of the input that is at fault.
  int error_number = 0;            // errno, when a system call failed.

  // The message, followed by the offset if there is one.
  std::string ToString() const;
};

using Failure = tl::unexpected<Error>;

template <typename T>
class [[nodiscard]] Result : public tl::expected<T, Error> {
 public:
  using tl::expected<T, Error>::expected;
};

template <typename... Args>
Failure Fail(fmt::format_string<Args...> format, Args&&... args) {
  return Failure(Error{fmt::vformat(format, fmt::make_format_args(args...))});
}

template <typename... Args>
Failure FailAt(uint64_t offset, fmt::format_string<Args...> format, Args&&... args) {
  return Failure(Error{fmt::vformat(format, fmt::make_format_args(args...)), offset});
}

// "WHAT: No such file or directory", keeping the errno.
Failure FailErrno(std::string_view what, int error_number = errno);

// The same error, with "CONTEXT: " in front.
Failure InContext(std::string_view context, Error error);

template <typename T>
Result<T> InContext(std::string_view context, Result<T> result) {
  if (result) return result;
  return InContext(context, std::move(result.error()));
}

// Moves the value out of a result that is known to hold one.
template <typename T>
T TakeValue(Result<T>& result) {
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace perfrig

// The value of a Result; on an error, returns that error from the calling function.
#define PERFRIG_TRY(...)                                           \
  ({                                                               \
    auto perfrig_tried = (__VA_ARGS__);                            \
    if (!perfrig_tried) [[unlikely]]                               \
      return ::perfrig::Failure(std::move(perfrig_tried.error())); \
    ::perfrig::TakeValue(perfrig_tried);                           \
  })
