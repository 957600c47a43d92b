// Where symbols may come from. A file whose build id differs from the recorded one is never used,
// and this host's kernel and vdso only stand in for a recording that was made on them.
#pragma once

#include "harness/core/symbols/elf_file.h"

namespace perfrig {

struct SymbolOptions {
  std::string symfs;           // A folder that stands for the recorded machine's root.
  std::string kallsyms;        // The recorded kernel's symbols. A kcore beside it is used too.
  std::string vmlinux;         // The recorded kernel's image.
  std::string build_id_cache;  // perf's ~/.debug, which is only read. With symfs, its .debug.
  bool demangle = true;
  std::string host_root;  // What /proc and /sys are under, if not "/".
};

// What a recording says of the machine that it was made on. Empty where it is silent.
struct RecordedHost {
  std::string hostname;
  std::string os_release;
  std::string arch;
};

// The files that describe one binary. Any may be null, and several may be the same.
struct ObjectFiles {
  std::shared_ptr<ElfFile> binary;   // Has the code, the PLT and .eh_frame.
  std::shared_ptr<ElfFile> symbols;  // Has .symtab.
  std::shared_ptr<ElfFile> dwarf;    // Has .debug_info.

  // The one that says where segments are.
  const ElfFile* layout() const { return binary ? binary.get() : symbols.get(); }
};

class SymbolSearch {
 public:
  SymbolSearch(SymbolOptions options, RecordedHost host);

  const SymbolOptions& options() const { return options_; }
  const RecordedHost& host() const { return host_; }

  // Looks in the build-id cache and at `path`, then for debug files by debuglink, by build id and
  // under /usr/lib/debug, and last for MiniDebugInfo.
  ObjectFiles FindBinary(const std::string& path, const BuildId& id) const;
  ObjectFiles FindVdso(const BuildId& id) const;
  ObjectFiles FindVmlinux(const BuildId& id) const;
  // The content of a JIT's "/tmp/perf-PID.map", or nothing.
  std::string ReadJitMap(const std::string& path) const;

  // A file of the cache's entry for `id`, such as "kallsyms". Empty if there can be none.
  std::string CachePath(const BuildId& id, std::string_view name) const;
  // Whether the running kernel has this build id, or for want of one, whether the recording has
  // this host's name and release.
  bool IsRunningKernel(const BuildId& id) const;

 private:
  void FindDebugFiles(const std::string& path, const BuildId& id, ObjectFiles& files) const;

  SymbolOptions options_;
  RecordedHost host_;
};

}  // namespace perfrig
