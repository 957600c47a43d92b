// The words for call graphs and branch stacks, which both options and event terms take.
#pragma once

#include <optional>
#include <string_view>

#include "harness/core/abi/constants.h"
#include "harness/core/base/result.h"

namespace perfrig {

struct CallGraph {
  enum class Method : uint8_t { kNone, kFramePointers, kDwarf, kLbr };

  Method method = Method::kNone;
  uint32_t stack_size = 8192;  // The bytes of user stack in each sample, with kDwarf.
  uint16_t max_frames = 0;     // Zero for the kernel's limit.

  bool operator==(const CallGraph&) const = default;
};

// "fp", "fp,FRAMES", "dwarf", "dwarf,BYTES", "lbr" or "no".
Result<CallGraph> ParseCallGraph(std::string_view text);

// A number of bytes that a sample can hold, rounded up to whole words.
Result<uint32_t> ParseStackSize(std::string_view text);

// Such as "any_call,u". With no kind of branch named, any branch.
Result<BranchSampleType> ParseBranchFilter(std::string_view text);

// A number in `least`..`most`.
Result<uint64_t> ParseNumberBetween(std::string_view text, uint64_t least, uint64_t most);

}  // namespace perfrig
