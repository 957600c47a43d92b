// The maps of a process, which its threads share.
#pragma once

#include <memory>

#include "harness/core/machine/map_set.h"

namespace perfrig {

// Names one state of one set of maps, within a machine: while it stays the same, so does what an
// address resolves to. Zero is the state with no maps.
enum class MapsVersion : uint32_t {};

// A copy is what fork(2) gives. It costs nothing until one of the two changes.
class AddressSpace {
 public:
  MapsVersion version() const { return version_; }
  const MapSet& maps() const { return *maps_; }
  // A map that is right for all of its addresses. It has no object if the address is not mapped.
  Map Find(Address address) const;

  void Insert(const Map& map, MapsVersion new_version);
  // The old program's maps still answer for addresses that the new one does not map: samples taken
  // in the rest of execve(2) have the old program's user stack.
  void Exec(MapsVersion new_version);

 private:
  std::shared_ptr<MapSet> maps_ = std::make_shared<MapSet>();
  std::shared_ptr<const MapSet> before_exec_;
  MapsVersion version_{};
};

}  // namespace perfrig
