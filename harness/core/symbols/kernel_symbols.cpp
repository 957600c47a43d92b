#include "harness/core/symbols/kernel_symbols.h"

#include "harness/core/base/files.h"
#include "harness/core/symbols/elf_symbols.h"

namespace perfrig {
namespace {

std::optional<FileOffset> StartOf(const std::vector<Symbol>& symbols, std::string_view name) {
  for (const Symbol& symbol : symbols) {
    if (symbol.name == name) return symbol.start;
  }
  return std::nullopt;
}

// Moves the symbols so that the anchor is where it was recorded. Returns by how much.
uint64_t Relocate(std::vector<Symbol>& symbols, const RecordedKernel& kernel) {
  const std::optional<FileOffset> anchor = StartOf(symbols, kernel.anchor);
  if (!anchor || kernel.anchor_address == Address{}) return 0;
  const uint64_t distance = Raw(kernel.anchor_address) - Raw(*anchor);
  for (Symbol& symbol : symbols) {
    symbol.start = symbol.start + distance;
    symbol.end = symbol.end + distance;
  }
  return distance;
}

// A kernel can be rebuilt under the same release, so its place or its size must agree as well.
bool LooksAlike(const std::vector<Symbol>& symbols, const RecordedKernel& kernel) {
  const std::optional<FileOffset> anchor = StartOf(symbols, kernel.anchor);
  if (!anchor) return false;
  const auto ends_at = [&](std::string_view name) {
    return StartOf(symbols, name) == *anchor + kernel.text_size;
  };
  return Raw(*anchor) == Raw(kernel.anchor_address) || ends_at("_etext") || ends_at("_edata");
}

void AddKcore(const std::string& kallsyms_path, KernelSymbols& loaded) {
  constexpr std::string_view kName = "/kallsyms";
  if (!kallsyms_path.ends_with(kName)) return;
  const auto kcore =
      ElfFile::Open(kallsyms_path.substr(0, kallsyms_path.size() - kName.size()) + "/kcore");
  if (!kcore || kcore->segments().empty()) return;
  loaded.kcore = kcore->segments();
  std::vector<Symbol> symbols;
  for (const auto& [name, module] : std::exchange(loaded.modules, {})) {
    symbols.insert(symbols.end(), module.begin(), module.end());
  }
  loaded.table.Add(std::move(symbols));
}

enum class Trust { kFull, kIfAlike };

KernelSymbols FromKallsyms(const std::string& path, const RecordedKernel& kernel, Trust trust) {
  KernelSymbols loaded;
  Result<std::string> text = ReadFile(path);
  if (!text) return loaded;
  Kallsyms list = ParseKallsyms(loaded.table.Keep(std::move(*text)));
  if (trust == Trust::kIfAlike && !LooksAlike(list.kernel, kernel)) return {};
  const bool same_boot = Relocate(list.kernel, kernel) == 0;
  loaded.table.Add(std::move(list.kernel));
  // Another boot puts its modules elsewhere.
  if (same_boot) {
    loaded.modules = std::move(list.modules);
    AddKcore(path, loaded);
  }
  return loaded;
}

KernelSymbols FromVmlinux(ObjectFiles files, const RecordedKernel& kernel) {
  KernelSymbols loaded = {.vmlinux = std::move(files)};
  std::vector<Symbol> symbols = ReadElfSymbols(
      *loaded.vmlinux.symbols, ".symtab", [](const ElfSectionHeader& section, ElfAddress address) {
        // Per-CPU variables are numbered from zero, and are nowhere in the image.
        return section.address == ElfAddress{} ? std::nullopt
                                               : std::optional(FileOffset{Raw(address)});
      });
  loaded.relocation = Relocate(symbols, kernel);
  loaded.table.Add(std::move(symbols));
  return loaded;
}

KernelSymbols FindKallsyms(const SymbolSearch& search, const RecordedKernel& kernel) {
  const SymbolOptions& options = search.options();
  if (options.symfs.empty() && search.IsRunningKernel(kernel.build_id)) {
    KernelSymbols running = FromKallsyms(options.host_root + "/proc/kallsyms", kernel,
                                         kernel.build_id.empty() ? Trust::kIfAlike : Trust::kFull);
    if (!running.table.empty()) return running;
  }
  return FromKallsyms(search.CachePath(kernel.build_id, "kallsyms"), kernel, Trust::kFull);
}

}  // namespace

KernelSymbols LoadKernelSymbols(const SymbolSearch& search, const RecordedKernel& kernel) {
  const SymbolOptions& options = search.options();
  if (!options.kallsyms.empty()) return FromKallsyms(options.kallsyms, kernel, Trust::kFull);
  ObjectFiles vmlinux = search.FindVmlinux(kernel.build_id);
  if (vmlinux.symbols) return FromVmlinux(std::move(vmlinux), kernel);
  return FindKallsyms(search, kernel);
}

}  // namespace perfrig
