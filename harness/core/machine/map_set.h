// The maps of one address space. They never overlap.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/core/base/ids.h"

namespace perfrig {

class Dso;

struct Map {
  FileOffset OffsetOf(Address address) const { return offset + (address - start); }
  bool operator==(const Map&) const = default;

  Address start{};
  Address end{};        // Just past the last byte.
  FileOffset offset{};  // Of `start`, within the object.
  Dso* dso = nullptr;
};

// With B added to A, where each piece keeps the offsets that its addresses had:
//
//   A        aaaaaaaa    aaaa
//   B           bbbbbbbbbbb
//   Insert   aaabbbbbbbbbbbaa
//   MergeIn  aaaaaaaabbbbaaaa
class MapSet {
 public:
  // As mmap(2): the new map wins, and trims or splits what it overlaps.
  void Insert(const Map& map);
  // What is there wins: the new map fills only the gaps.
  void MergeIn(const Map& map);
  // As munmap(2).
  void Erase(Address start, Address end);

  // Null if the address is in no map. Lasts until the set changes.
  const Map* Find(Address address) const;

  size_t size() const { return by_end_.size(); }
  // In order of address.
  std::vector<Map> ToVector() const;
  // A line for each map: "START-END OFFSET NAME", in hex.
  std::string ToString() const;

 private:
  using ByEnd = std::map<Address, Map>;

  // Returns the first map after the room.
  ByEnd::iterator MakeRoom(Address start, Address end);

  ByEnd by_end_;
};

// A map of `size` bytes, cut short if it would pass the end of the address space.
Map MapOfSize(Address start, uint64_t size, FileOffset offset, Dso* dso);

}  // namespace perfrig
