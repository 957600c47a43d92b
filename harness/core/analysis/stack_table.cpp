#include "harness/core/analysis/stack_table.h"

namespace perfrig {

size_t StackTable::WordsHash::operator()(Words words) const {
  return std::hash<std::string_view>()(AsText(std::as_bytes(words)));
}

uint32_t StackTable::FindFrame(const CodeFrame& frame) {
  const Location& at = frame.location;
  const FrameIdentity identity = {
      .object = at.dso,
      .place = at.symbol ? Raw(at.symbol->start) : Raw(at.address),
      .inlined = frame.is_inlined() ? texts_.Intern(frame.scope->function) : nullptr,
      .has_symbol = at.symbol != nullptr};
  const auto [found, is_new] = frame_numbers_.try_emplace(identity, frames_.size());
  if (is_new) frames_.push_back(frame);
  return found->second;
}

void StackTable::Add(uint32_t own_entry, std::span<const StackStep> steps, CallWeight weight) {
  if (steps.empty()) return;
  words_.assign(1, own_entry);
  for (const StackStep& step : steps) words_.push_back(step.call_frame);
  if (children_) {
    for (const StackStep& step : steps) words_.push_back(step.entry);
  }
  const auto found = stacks_.lazy_emplace(Words(words_), [&](const auto& construct) {
    uint32_t* kept =
        std::pmr::polymorphic_allocator<uint32_t>(&kept_words_).allocate(words_.size());
    construct(Words(kept, std::copy(words_.begin(), words_.end(), kept)), CallWeight());
  });
  found->second += weight;
}

std::vector<std::vector<CallPath>> StackTable::CallPaths(std::span<const uint32_t> places,
                                                         size_t count) const {
  std::vector<std::vector<CallPath>> paths(count);
  std::vector<const void*> last_stack(count);
  for (const auto& stack : stacks_) {
    const Words words = stack.first;
    const Words frames = words.subspan(1, (words.size() - 1) / (children_ ? 2 : 1));
    const auto add = [&](uint32_t entry, size_t from) {
      const uint32_t place = places[entry];
      if (place >= count || std::exchange(last_stack[place], &stack) == &stack) return;
      paths[place].push_back({frames.subspan(from), stack.second});
    };
    add(words.front(), 0);
    const Words callers = words.subspan(1 + frames.size());
    for (size_t i = 0; i < callers.size(); ++i) add(callers[i], i);
  }
  return paths;
}

}  // namespace perfrig
