// The kernel's maps: its image, its modules, and code that it made at run time, such as BPF.
#pragma once

#include <future>

#include "harness/core/machine/dso_table.h"
#include "harness/core/symbols/kernel_symbols.h"

namespace perfrig {

class KernelSpace {
 public:
  explicit KernelSpace(DsoTable& dsos) : dsos_(dsos) {}

  // From the table of build ids, where the image goes by "[kernel.kallsyms]" or by a vmlinux's
  // path.
  void SetImage(std::string name, BuildId id);
  void AddMap(const Mmap2Record& record);
  void Apply(const KsymbolRecord& record);

  // Null if there is none. Only an address outside the recorded image needs the kernel's symbols,
  // which tell how far the image really reaches and whether a kcore replaces the modules.
  const Map* Find(Address address);
  const MapSet& maps() const { return maps_; }

  // Gives the image and the modules their symbols, unless that was done.
  void LoadSymbols() {
    if (!has_symbols_) [[unlikely]]
      Load();
  }
  // The same if it can be done at once. Otherwise another thread reads them, and this is false.
  bool TryLoadSymbols();

 private:
  Dso& Image();
  void Load();
  void AddModule(const Map& map);
  void FillGaps(Address start, Address end);

  DsoTable& dsos_;
  std::string image_name_ = "[kernel.kallsyms]";
  RecordedKernel recorded_;
  Dso* image_ = nullptr;
  // What the image covers, wherever no module or BPF program does.
  std::vector<std::pair<Address, Address>> extents_;
  std::map<std::string_view, std::vector<Symbol>> module_symbols_;
  std::future<KernelSymbols> loading_;
  bool has_symbols_ = false;
  bool has_kcore_ = false;
  MapSet maps_;
};

}  // namespace perfrig
