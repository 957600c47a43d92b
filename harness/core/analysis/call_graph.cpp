#include "harness/core/analysis/call_graph.h"

#include <algorithm>

namespace perfrig {
namespace {

// perf's order for branches of equal weight, which is in descending order of this.
auto TieBreaker(const CodeFrame& frame) {
  const Location& at = frame.location;
  return std::tuple(at.dso ? at.dso->identity().number + 1 : 0,
                    at.symbol ? Raw(at.symbol->start) : Raw(at.address), frame.function());
}

// Calls `visit` with each group of paths that have one key, in order. There are mostly two or three
// groups, which makes this far quicker than a sort.
void ForEachGroup(std::span<CallPath> paths, const auto& key, const auto& visit) {
  while (!paths.empty()) {
    const auto pivot = key(paths[paths.size() / 2]);
    const auto first = std::partition(paths.begin(), paths.end(),
                                      [&](const CallPath& path) { return key(path) < pivot; });
    const auto last = std::partition(first, paths.end(),
                                     [&](const CallPath& path) { return key(path) == pivot; });
    ForEachGroup({paths.begin(), first}, key, visit);
    visit(std::span(first, last));
    paths = {last, paths.end()};
  }
}

class GraphBuilder {
 public:
  GraphBuilder(std::span<const CodeFrame> frames, uint64_t least_period)
      : frames_(frames), least_period_(least_period) {}

  // The paths agree in their first `depth` frames.
  void AddBranches(CallNode& node, std::span<CallPath> paths, size_t depth) const {
    const auto next = [depth](const CallPath& path) {
      return depth < path.frames.size() ? int64_t{path.frames[depth]} : -1;
    };
    ForEachGroup(paths, next, [&](std::span<CallPath> group) {
      CallWeight weight;
      for (const CallPath& path : group) weight += path.weight;
      node.total += weight;
      if (next(group.front()) < 0) {
        node.own = weight;
      } else if (weight.period >= least_period_) {
        node.branches.push_back(Branch(group, depth));
      }
    });
    std::sort(node.branches.begin(), node.branches.end(), [](const CallNode& a, const CallNode& b) {
      return TieBreaker(*a.frames.front()) > TieBreaker(*b.frames.front());
    });
  }

 private:
  CallNode Branch(std::span<CallPath> paths, size_t depth) const {
    std::span<const uint32_t> shared = paths.front().frames.subspan(depth);
    for (const CallPath& path : paths) {
      if (shared.size() == 1) break;
      shared = {shared.begin(), std::mismatch(shared.begin(), shared.end(),
                                              path.frames.begin() + depth, path.frames.end())
                                    .first};
    }
    CallNode node;
    for (const uint32_t frame : shared) node.frames.push_back(&frames_[frame]);
    AddBranches(node, paths, depth + shared.size());
    return node;
  }

  std::span<const CodeFrame> frames_;
  uint64_t least_period_;
};

}  // namespace

std::vector<const CallNode*> CallNode::HeaviestFirst() const {
  std::vector<const CallNode*> sorted;
  for (const CallNode& branch : branches) sorted.push_back(&branch);
  std::stable_sort(sorted.begin(), sorted.end(), [](const CallNode* a, const CallNode* b) {
    return a->total.period > b->total.period;
  });
  return sorted;
}

CallNode BuildCallGraph(std::span<const CodeFrame> frames, std::vector<CallPath> paths,
                        uint64_t least_period) {
  CallNode root;
  GraphBuilder(frames, least_period).AddBranches(root, paths, 0);
  return root;
}

std::string CallFrameText(const CodeFrame& frame) {
  if (frame.location.symbol) {
    return std::string(frame.function()) + (frame.is_inlined() ? " (inlined)" : "");
  }
  const Address address = frame.location.address;
  return address == Address{} ? "0" : fmt::format("{:#x}", address);
}

}  // namespace perfrig
