// A recorded machine: its threads and maps as of the latest record, and what its addresses mean.
#pragma once

#include "harness/core/machine/kernel_space.h"
#include "harness/core/machine/threads.h"

namespace perfrig {

// What an address stands for. The pointers last as long as the machine.
struct Location {
  Address address{};
  FileOffset offset{};  // Within `dso`. Without one, the address itself.
  Dso* dso = nullptr;
  const Symbol* symbol = nullptr;
  CpuMode mode = CpuMode::kUnknown;
};

class Machine {
 public:
  explicit Machine(SymbolOptions options = {}, RecordedHost host = {});

  // From the recording's table of build ids. Call it before the object is mapped.
  void SetBuildId(CpuMode mode, const std::string& path, BuildId id);

  // Whether Apply() makes anything of records of this type.
  static bool IsChangedBy(RecordType type);
  // Takes records in order of time.
  void Apply(const Record& record);

  InstructionSet instruction_set() const { return instruction_set_; }
  Thread& GetThread(Pid pid, Tid tid) { return threads_.Get(pid, tid); }
  KernelSpace& kernel() { return kernel_; }
  // Of the maps that serve `mode`.
  MapsVersion VersionOf(const Thread& thread, CpuMode mode) const {
    if (mode == CpuMode::kUser) return thread.space->version();
    return mode == CpuMode::kKernel ? kernel_version_ : MapsVersion{Raw(mode) + 1U};
  }

  // Leaves the symbol out, and so reads no binary. The kernel's objects may lack their symbols
  // until those are loaded. Guests and hypervisors have no maps.
  Location FindObject(const Thread& thread, CpuMode mode, Address address) {
    const MapsVersion version = VersionOf(thread, mode);
    RecentMap& recent = recent_maps_[Raw(version) % recent_maps_.size()];
    const Map& map = recent.map;
    if (recent.version != version || address - map.start >= map.end - map.start) {
      const Map found = FindMap(thread, mode, address);
      if (!found.dso) return {.address = address, .offset = FileOffset{Raw(address)}, .mode = mode};
      recent = {version, found};
    }
    return {.address = address, .offset = map.OffsetOf(address), .dso = map.dso, .mode = mode};
  }
  Location Resolve(const Thread& thread, CpuMode mode, Address address);
  // For a data or branch address, which may be on the other side of the kernel's boundary.
  Location ResolveEitherSide(const Thread& thread, CpuMode mode, Address address);

 private:
  struct RecentMap {
    MapsVersion version{};
    Map map;
  };

  Map FindMap(const Thread& thread, CpuMode mode, Address address);
  void AddMap(Misc misc, const Mmap2Record& record);
  MapsVersion NewVersion() { return MapsVersion{++last_version_}; }

  InstructionSet instruction_set_;
  DsoTable dsos_;
  KernelSpace kernel_{dsos_};
  ThreadTable threads_;
  uint32_t last_version_ = 8;  // The lower ones belong to the modes that have no maps.
  MapsVersion kernel_version_ = NewVersion();
  std::array<RecentMap, 256> recent_maps_;
};

}  // namespace perfrig
