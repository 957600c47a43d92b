// The kernel's maps: its image, its modules, and code that it made at run time, such as BPF.
#pragma once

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

  // The first call loads the kernel's symbols, which tell how far the image really reaches.
  const MapSet& maps() {
    if (!image_) [[unlikely]]
      Load();
    return maps_;
  }

 private:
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
  bool has_kcore_ = false;
  MapSet maps_;
};

}  // namespace perfrig
