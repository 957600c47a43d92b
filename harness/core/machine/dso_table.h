// The objects of a machine, each made once from the names that its records give.
#pragma once

#include <deque>
#include <unordered_map>

#include "harness/core/abi/records.h"
#include "harness/core/machine/map_set.h"
#include "harness/core/symbols/dso.h"

namespace perfrig {

class DsoTable {
 public:
  DsoTable(SymbolOptions options, RecordedHost host)
      : search_(std::move(options), std::move(host)) {}
  DsoTable(const DsoTable&) = delete;

  const SymbolSearch& search() const { return search_; }

  // From the recording's table of build ids. It counts for objects that are mapped afterwards.
  void SetBuildId(const std::string& path, BuildId id) { build_ids_[path] = std::move(id); }

  // The map that a record of a user process makes.
  Map UserMap(const Mmap2Record& record);
  // By its file's path, or by a name such as "[ext4]".
  Dso& Module(std::string_view path, const BuildId& id);
  // Always a new one.
  Dso& Add(DsoIdentity identity);

 private:
  Dso& Get(DsoIdentity identity);

  SymbolSearch search_;
  std::unordered_map<std::string, BuildId> build_ids_;
  std::deque<Dso> all_;
  std::unordered_map<std::string, Dso*> by_path_and_id_;
};

// Whether a kernel-side object is a module, by its path or its name in brackets.
bool IsModuleName(std::string_view path);

}  // namespace perfrig
