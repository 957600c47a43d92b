// The comma-separated lists that sysfs files and options hold.
#pragma once

#include <string_view>
#include <vector>

#include "harness/core/base/result.h"

namespace perfrig {

// Each item trimmed. Blank text has none.
std::vector<std::string_view> SplitList(std::string_view text);

struct NumberRange {
  uint64_t size() const { return last - first + 1; }
  bool operator==(const NumberRange&) const = default;

  uint64_t first = 0;
  uint64_t last = 0;
};

// "0-7,32,40-41", in the order given. Every number is below `limit`.
Result<std::vector<NumberRange>> ParseRanges(std::string_view text, uint64_t limit);

}  // namespace perfrig
