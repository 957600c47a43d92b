#include "harness/core/machine/address_space.h"

#include <utility>

namespace perfrig {

Map AddressSpace::Find(Address address) const {
  if (const Map* map = maps_->Find(address)) return *map;
  // Newer maps may hide the rest of an old one.
  const Map* old = before_exec_ ? before_exec_->Find(address) : nullptr;
  return old ? Map{address, address + 1, old->OffsetOf(address), old->dso} : Map();
}

void AddressSpace::Insert(const Map& map, MapsVersion new_version) {
  if (maps_.use_count() > 1) maps_ = std::make_shared<MapSet>(*maps_);
  maps_->Insert(map);
  version_ = new_version;
}

void AddressSpace::Exec(MapsVersion new_version) {
  if (maps_->size() == 0) return;
  before_exec_ = std::exchange(maps_, std::make_shared<MapSet>());
  version_ = new_version;
}

}  // namespace perfrig
