#include "harness/core/machine/map_set.h"

#include "harness/core/symbols/dso.h"

namespace perfrig {
namespace {

Map PieceOf(const Map& map, Address start, Address end) {
  return {start, end, map.OffsetOf(start), map.dso};
}

}  // namespace

Map MapOfSize(Address start, uint64_t size, FileOffset offset, Dso* dso) {
  return {start, start + std::min(size, UINT64_MAX - Raw(start)), offset, dso};
}

void MapSet::Insert(const Map& map) {
  if (map.start >= map.end) return;
  by_end_.emplace_hint(MakeRoom(map.start, map.end), map.end, map);
}

void MapSet::MergeIn(const Map& map) {
  Address from = map.start;
  for (auto next = by_end_.upper_bound(from); from < map.end; ++next) {
    const Address to = next == by_end_.end() ? map.end : std::min(map.end, next->second.start);
    if (from < to) by_end_.emplace_hint(next, to, PieceOf(map, from, to));
    if (next == by_end_.end()) break;
    from = next->second.end;
  }
}

void MapSet::Erase(Address start, Address end) {
  if (start < end) MakeRoom(start, end);
}

MapSet::ByEnd::iterator MapSet::MakeRoom(Address start, Address end) {
  auto next = by_end_.upper_bound(start);
  while (next != by_end_.end() && next->second.start < end) {
    const Map old = next->second;
    if (old.start < start) by_end_.emplace_hint(next, start, PieceOf(old, old.start, start));
    if (old.end > end) {
      next->second = PieceOf(old, end, old.end);
      break;
    }
    next = by_end_.erase(next);
  }
  return next;
}

const Map* MapSet::Find(Address address) const {
  // Stacks that were walked without frame pointers are full of numbers that are nowhere near.
  if (by_end_.empty() || address < by_end_.begin()->second.start ||
      address >= by_end_.rbegin()->first) {
    return nullptr;
  }
  const auto found = by_end_.upper_bound(address);
  return found->second.start <= address ? &found->second : nullptr;
}

std::vector<Map> MapSet::ToVector() const {
  std::vector<Map> maps;
  for (const auto& [end, map] : by_end_) maps.push_back(map);
  return maps;
}

std::string MapSet::ToString() const {
  std::string text;
  for (const auto& [end, map] : by_end_) {
    text += fmt::format("{:x}-{:x} {:x} {}\n", map.start, end, map.offset,
                        map.dso ? map.dso->name() : "[unknown]");
  }
  return text;
}

}  // namespace perfrig
