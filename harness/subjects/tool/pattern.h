// A POSIX extended regular expression, as `grep -E` takes it.
#pragma once

#include <regex.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/base/result.h"

namespace perfrig {

class Pattern {
 public:
  static Result<Pattern> Compile(const std::string& expression);

  size_t groups() const { return compiled_->re_nsub; }
  // If it matches anywhere in `line`, the text of each group. One that took no part is empty.
  std::optional<std::vector<std::string>> Match(const std::string& line) const;

 private:
  std::shared_ptr<const regex_t> compiled_;
};

}  // namespace perfrig
