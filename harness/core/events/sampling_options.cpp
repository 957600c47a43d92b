#include "harness/core/events/sampling_options.h"

#include <algorithm>
#include <string>
#include <vector>

#include "harness/core/base/bytes.h"
#include "harness/core/base/text.h"
#include "harness/core/base/text_pieces.h"
#include "harness/core/events/list_text.h"

namespace perfrig {
namespace {

Result<size_t> IndexOfWord(std::string_view kind, std::string_view word,
                           const std::vector<std::string>& words) {
  const auto found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) return Fail("{}", UnknownWordMessage(kind, word, words));
  return found - words.begin();
}

}  // namespace

Result<uint64_t> ParseNumberBetween(std::string_view text, uint64_t least, uint64_t most) {
  const auto number = ParseUnsigned(text);
  if (!number) return Fail("'{}' is not a decimal or 0x number of at most 64 bits", text);
  if (*number < least) return Fail("{} is too small: the least is {}", text, least);
  if (*number > most) return Fail("{} is too large: the most is {}", text, most);
  return *number;
}

Result<uint32_t> ParseStackSize(std::string_view text) {
  return AlignUp(PERFRIG_TRY(ParseNumberBetween(text, 1, 65528)), sizeof(uint64_t));
}

Result<CallGraph> ParseCallGraph(std::string_view text) {
  using Method = CallGraph::Method;
  const size_t comma = text.find(',');
  CallGraph graph{static_cast<Method>(PERFRIG_TRY(IndexOfWord(
      "call graph method", Trimmed(text.substr(0, comma)), {"no", "fp", "dwarf", "lbr"})))};
  if (comma == std::string_view::npos) return graph;
  const std::string_view size = Trimmed(text.substr(comma + 1));
  if (graph.method == Method::kDwarf) {
    graph.stack_size = PERFRIG_TRY(ParseStackSize(size));
  } else if (graph.method == Method::kFramePointers) {
    graph.max_frames = PERFRIG_TRY(ParseNumberBetween(size, 1, UINT16_MAX));
  } else {
    return Fail("only fp and dwarf take a size");
  }
  return graph;
}

Result<BranchSampleType> ParseBranchFilter(std::string_view text) {
  // By bit number.
  const std::vector<std::string> words = {"u",         "k",         "hv",       "any",   "any_call",
                                          "any_ret",   "ind_call",  "abort_tx", "in_tx", "no_tx",
                                          "cond",      "stack",     "ind_jmp",  "call",  "no_flags",
                                          "no_cycles", "save_type", "hw_index", "priv",  "counter"};
  BranchSampleType filter;
  for (const std::string_view word : SplitList(text)) {
    const size_t bit = PERFRIG_TRY(IndexOfWord("branch filter", word, words));
    filter |= BranchSampleType::FromBits(uint64_t{1} << bit);
  }
  const auto levels = BranchOption::kUser | BranchOption::kKernel | BranchOption::kHypervisor;
  return filter.Without(levels).empty() ? filter | BranchOption::kAny : filter;
}

}  // namespace perfrig
