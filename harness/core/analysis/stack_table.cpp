#include "harness/core/analysis/stack_table.h"

namespace perfrig {

uint32_t StackTable::FindFrame(const CodeFrame& frame) {
  const Location& at = frame.location;
  const auto add = [&]() -> uint32_t {
    frames_.push_back(frame);
    return frames_.size() - 1;
  };
  if (!at.symbol)
    return bare_addresses_.Find(ObjectNumber(at.dso), FileOffset{Raw(at.address)}, add);
  const FrameIdentity identity = {
      .object = at.dso,
      .place = Raw(at.symbol->start),
      .inlined = frame.is_inlined() ? texts_.Intern(frame.scope->function) : nullptr};
  const auto [found, is_new] = functions_.try_emplace(identity);
  if (is_new) found->second = add();
  return found->second;
}

void StackTable::Add(uint32_t own_entry, std::span<const StackStep> steps, CallWeight weight) {
  if (steps.empty()) return;
  words_.assign(1, own_entry);
  for (const StackStep& step : steps) words_.push_back(step.call_frame);
  if (children_) {
    for (const StackStep& step : steps) words_.push_back(step.entry);
  }
  const size_t hash = std::hash<std::string_view>()(AsText(std::as_bytes(std::span(words_))));
  const Stack stack = {words_.data(), static_cast<uint32_t>(words_.size()),
                       static_cast<uint32_t>(hash)};
  const auto found = stacks_.lazy_emplace(stack, [&](const auto& construct) {
    uint32_t* kept =
        std::pmr::polymorphic_allocator<uint32_t>(&kept_words_).allocate(words_.size());
    std::copy(words_.begin(), words_.end(), kept);
    construct(Stack{kept, stack.size, stack.hash}, CallWeight());
  });
  found->second += weight;
}

std::vector<std::vector<CallPath>> StackTable::CallPaths(std::span<const uint32_t> places,
                                                         size_t count) const {
  std::vector<std::vector<CallPath>> paths(count);
  std::vector<const void*> last_stack(count);
  for (const auto& stack : stacks_) {
    const std::span words = stack.first.words();
    const std::span frames = words.subspan(1, (words.size() - 1) / (children_ ? 2 : 1));
    const auto add = [&](uint32_t entry, size_t from) {
      const uint32_t place = places[entry];
      if (place >= count || std::exchange(last_stack[place], &stack) == &stack) return;
      paths[place].push_back({frames.subspan(from), stack.second});
    };
    add(words.front(), 0);
    const std::span callers = words.subspan(1 + frames.size());
    for (size_t i = 0; i < callers.size(); ++i) add(callers[i], i);
  }
  return paths;
}

}  // namespace perfrig
