#include "harness/core/events/list_text.h"

#include <absl/strings/str_split.h>

#include "harness/core/base/text.h"
#include "harness/core/base/text_pieces.h"

namespace perfrig {

std::vector<std::string_view> SplitList(std::string_view text) {
  std::vector<std::string_view> items;
  if (Trimmed(text).empty()) return items;
  for (const auto item : absl::StrSplit(absl::string_view(text.data(), text.size()), ',')) {
    items.push_back(Trimmed({item.data(), item.size()}));
  }
  return items;
}

Result<std::vector<NumberRange>> ParseRanges(std::string_view text, uint64_t limit) {
  std::vector<NumberRange> ranges;
  for (const std::string_view item : SplitList(text)) {
    const size_t dash = item.find('-');
    const auto first = ParseUnsigned(item.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : ParseUnsigned(item.substr(dash + 1));
    if (!first || !last || *last < *first) {
      return Fail("'{}' is neither a number nor a range such as 0-3", item);
    }
    if (*last >= limit) return Fail("{} is too large: the limit is {}", *last, limit - 1);
    ranges.push_back({*first, *last});
  }
  return ranges;
}

}  // namespace perfrig
