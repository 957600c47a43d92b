#include "harness/core/machine/kernel_space.h"

namespace perfrig {
namespace {

constexpr Address kLastAddress{UINT64_MAX};

}  // namespace

void KernelSpace::SetImage(std::string name, BuildId id) {
  image_name_ = std::move(name);
  recorded_.build_id = std::move(id);
}

void KernelSpace::AddMap(const Mmap2Record& record) {
  const BuildId id(AsText(record.build_id.bytes()));
  Map map = MapOfSize(record.start, record.size, {}, nullptr);
  if (record.path.starts_with("[kernel.kallsyms")) {
    // A recorder that may not see kernel addresses writes zeros.
    if (map.end == Address{}) map.end = kLastAddress;
    if (!id.empty()) recorded_.build_id = id;
    recorded_.anchor = record.path.substr(record.path.find(']') + 1);
    recorded_.anchor_address = Address{Raw(record.offset)};
    recorded_.text_size = record.size;
    extents_.emplace_back(map.start, map.end);
    FillGaps(map.start, map.end);
  } else if (record.path.starts_with('/') || record.path.starts_with('[')) {
    map.dso = &dsos_.Module(record.path, id);
    AddModule(map);
  }
}

void KernelSpace::AddModule(const Map& map) {
  if (has_kcore_) return;
  maps_.Insert(map);
  auto listed = module_symbols_.extract(map.dso->short_name());
  if (!listed) return;
  std::vector<Symbol>& symbols = listed.mapped();
  std::erase_if(symbols, [&](const Symbol& symbol) {
    return Raw(symbol.start) < Raw(map.start) || Raw(symbol.start) >= Raw(map.end);
  });
  if (symbols.empty()) return;
  for (Symbol& symbol : symbols) {
    symbol.start = map.OffsetOf(Address{Raw(symbol.start)});
    symbol.end = map.OffsetOf(Address{Raw(symbol.end)});
  }
  SymbolTable table;
  table.Add(std::move(symbols));
  map.dso->SetSymbols(std::move(table));
}

void KernelSpace::Apply(const KsymbolRecord& record) {
  Map map = MapOfSize(record.start, record.size, {}, nullptr);
  if ((record.flags & KsymbolRecord::kUnregister) != 0) {
    maps_.Erase(map.start, map.end);
    FillGaps(map.start, map.end);
    return;
  }
  map.dso = &dsos_.Add({.name = std::string(record.name), .kind = DsoKind::kNoFile});
  SymbolTable table;
  table.Add({{.end = FileOffset{record.size}, .name = map.dso->name()}});
  map.dso->SetSymbols(std::move(table));
  maps_.Insert(map);
}

void KernelSpace::FillGaps(Address start, Address end) {
  for (const auto& [from, to] : extents_) {
    const Address first = std::max(start, from);
    maps_.MergeIn({first, std::min(end, to), FileOffset{Raw(first)}, &Image()});
  }
}

Dso& KernelSpace::Image() {
  if (image_) return *image_;
  const bool named_vmlinux = image_name_.find("vmlinux") != std::string::npos;
  image_ = &dsos_.Add({.name = image_name_,
                       .short_name = named_vmlinux ? "[kernel.vmlinux]" : image_name_,
                       .kind = DsoKind::kNoFile});
  return *image_;
}

const Map* KernelSpace::Find(Address address) {
  const Map* map = maps_.Find(address);
  if (has_symbols_ || (map && map->dso->identity().kind != DsoKind::kModule)) return map;
  Load();
  return maps_.Find(address);
}

bool KernelSpace::TryLoadSymbols() {
  if (has_symbols_) return true;
  if (!loading_.valid()) {
    loading_ =
        std::async(std::launch::async, LoadKernelSymbols, std::cref(dsos_.search()), recorded_);
  }
  if (loading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) Load();
  return has_symbols_;
}

void KernelSpace::Load() {
  has_symbols_ = true;
  KernelSymbols loaded =
      loading_.valid() ? loading_.get() : LoadKernelSymbols(dsos_.search(), recorded_);
  if (const std::span<const Symbol> symbols = loaded.table.symbols(); !symbols.empty()) {
    extents_.emplace_back(Address{Raw(symbols.front().start)}, Address{Raw(symbols.back().end)});
  }
  for (const ElfSegment& segment : loaded.kcore) {
    const Map map = MapOfSize(Address{Raw(segment.address)}, segment.memory_size, {}, nullptr);
    extents_.emplace_back(map.start, map.end);
  }
  has_kcore_ = !loaded.kcore.empty();
  module_symbols_ = std::move(loaded.modules);
  Image().SetSymbols(std::move(loaded.table));
  Image().SetImage(std::move(loaded.vmlinux), loaded.relocation);

  // Modules get their symbols now. A kcore takes their place, as it does in perf.
  for (const Map& map : maps_.ToVector()) {
    if (map.dso->identity().kind != DsoKind::kModule) continue;
    maps_.Erase(map.start, map.end);
    AddModule(map);
  }
  FillGaps(Address{}, kLastAddress);
}

}  // namespace perfrig
