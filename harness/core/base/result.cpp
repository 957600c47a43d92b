#include "harness/core/base/result.h"

#include <system_error>

namespace perfrig {

std::string Error::ToString() const {
  return offset ? fmt::format("{} (at offset {:#x})", message, *offset) : message;
}

Failure FailErrno(std::string_view what, int error_number) {
  return Failure(
      Error{.message = fmt::format("{}: {}", what, std::generic_category().message(error_number)),
            .error_number = error_number});
}

Failure InContext(std::string_view context, Error error) {
  error.message = fmt::format("{}: {}", context, error.message);
  return Failure(std::move(error));
}

}  // namespace perfrig
