// How the mock kernel says no.
#pragma once

#include "harness/core/base/result.h"

namespace perfrig {

// The errno that Linux gives, with the rule that was broken: "RULE: Invalid argument".
inline Failure Refuse(int error_number, std::string_view rule) {
  return FailErrno(rule, error_number);
}

}  // namespace perfrig
