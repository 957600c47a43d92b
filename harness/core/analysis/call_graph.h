// Call stacks merged into a tree.
#pragma once

#include <span>

#include "harness/core/analysis/code_frame.h"

namespace perfrig {

struct CallWeight {
  CallWeight& operator+=(const CallWeight& other) {
    period += other.period;
    samples += other.samples;
    return *this;
  }

  uint64_t period = 0;
  uint64_t samples = 0;
};

// A stack, as indices among the distinct frames.
struct CallPath {
  std::span<const uint32_t> frames;
  CallWeight weight;
};

// A run of frames that no stack leaves or ends in before the last. The root has none.
struct CallNode {
  std::vector<const CallNode*> HeaviestFirst() const;

  std::vector<const CodeFrame*> frames;
  CallWeight own;                  // Of the stacks that end here.
  CallWeight total;                // Of those that end here or further on.
  std::vector<CallNode> branches;  // In the order that perf gives those of equal weight.
};

// Leaves out each branch whose total period is below `least_period`, and spends no time on it.
CallNode BuildCallGraph(std::span<const CodeFrame> frames, std::vector<CallPath> paths,
                        uint64_t least_period);

// "main", "helper (inlined)", or the address.
std::string CallFrameText(const CodeFrame& frame);

}  // namespace perfrig
