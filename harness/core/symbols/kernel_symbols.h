// The symbols of a recorded kernel, moved to where that kernel was loaded.
#pragma once

#include "harness/core/symbols/symbol_lists.h"
#include "harness/core/symbols/symbol_search.h"

namespace perfrig {

// What a recording says of its kernel.
struct RecordedKernel {
  BuildId build_id;
  std::string anchor = "_text";  // A symbol, and where it was. Zero if addresses were hidden.
  Address anchor_address{};
  uint64_t text_size = 0;
};

struct KernelSymbols {
  SymbolTable table;
  std::map<std::string_view, std::vector<Symbol>> modules;  // As in Kallsyms.
  ObjectFiles vmlinux;
  uint64_t relocation = 0;  // A recorded address less the same place in the vmlinux.
  // With a kcore of the recorded boot: its segments. `table` then has the modules' symbols too.
  std::vector<ElfSegment> kcore;
};

// From the first of: the given kallsyms, a vmlinux, the running kernel, the build-id cache.
KernelSymbols LoadKernelSymbols(const SymbolSearch& search, const RecordedKernel& kernel);

}  // namespace perfrig
