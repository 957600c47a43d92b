#include "harness/core/machine/address_space.h"

#include <utility>

namespace perfrig {

const Map* AddressSpace::Find(Address address) const {
  const Map* map = maps_->Find(address);
  return map || !before_exec_ ? map : before_exec_->Find(address);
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
