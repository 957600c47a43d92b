#include "harness/core/symbols/dso.h"

#include <elf.h>

#include "harness/core/symbols/demangle.h"
#include "harness/core/symbols/elf_symbols.h"
#include "harness/core/symbols/symbol_lists.h"

namespace perfrig {
namespace {

std::string LineText(const SourceScope& scope) {
  return scope.file.empty() ? "" : fmt::format("{}:{}", BaseName(scope.file), scope.line);
}

}  // namespace

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

Dso::Dso(DsoIdentity identity, const SymbolSearch* search)
    : identity_(std::move(identity)), search_(search) {
  if (identity_.short_name.empty()) identity_.short_name = BaseName(identity_.name);
  if (identity_.path.empty()) identity_.path = identity_.name;
  if (!search_) identity_.kind = DsoKind::kNoFile;
}

Dso::~Dso() = default;

void Dso::SetSymbols(SymbolTable symbols) {
  symbols_ = std::move(symbols);
  has_symbols_ = true;
}

void Dso::SetImage(ObjectFiles files, uint64_t relocation) {
  files_ = std::move(files);
  relocation_ = relocation;
}

const ObjectFiles& Dso::Files() {
  if (files_) return *files_;
  if (identity_.kind == DsoKind::kVdso)
    return files_.emplace(search_->FindVdso(identity_.build_id));
  // A module of this host's says nothing of another machine's that has the same path.
  const bool is_trusted_module =
      identity_.kind == DsoKind::kModule &&
      (!identity_.build_id.empty() || !search_->options().symfs.empty() ||
       search_->IsRunningKernel({}));
  if (identity_.kind != DsoKind::kBinary && !is_trusted_module) return files_.emplace();
  return files_.emplace(search_->FindBinary(identity_.path, identity_.build_id));
}

void Dso::LoadSymbols() {
  has_symbols_ = true;
  if (identity_.kind == DsoKind::kJit) {
    symbols_.Add(ParseJitMap(symbols_.Keep(search_->ReadJitMap(identity_.path))));
  } else if (Files().layout()) {
    identity_.kind == DsoKind::kModule ? LoadModuleSymbols() : LoadBinarySymbols();
  }
}

void Dso::LoadBinarySymbols() {
  const ObjectFiles& files = Files();
  const auto place = [&](const ElfSectionHeader& section, ElfAddress address) {
    return files.layout()->OffsetOf(address).value_or(section.offset + (address - section.address));
  };
  symbols_ = SymbolTable(search_->options().demangle);
  if (files.symbols) symbols_.Add(ReadElfSymbols(*files.symbols, ".symtab", place));
  if (!files.binary) return;
  // A debug file has all that .dynsym has, but MiniDebugInfo has only the rest.
  if (!files.symbols || files.symbols != files.dwarf || files.symbols == files.binary) {
    symbols_.Add(ReadElfSymbols(*files.binary, ".dynsym", place));
  }
  symbols_.Add(ReadPltSymbols(*files.binary, symbols_));
}

// The loader lays a module's code sections end to end, from the start of its map.
void Dso::LoadModuleSymbols() {
  const ObjectFiles& files = Files();
  if (!files.symbols) return;
  const std::vector<ElfSectionHeader>& sections = files.symbols->sections();
  std::vector<std::optional<FileOffset>> starts(sections.size());
  FileOffset end{};
  for (size_t i = 0; i < sections.size(); ++i) {
    if ((sections[i].flags & SHF_EXECINSTR) == 0 || sections[i].name.starts_with(".init")) continue;
    starts[i] = FileOffset{AlignUp(Raw(end), std::bit_floor(sections[i].alignment | 1))};
    end = *starts[i] + sections[i].size;
  }
  symbols_.Add(ReadElfSymbols(
      *files.symbols, ".symtab", [&](const ElfSectionHeader& section, ElfAddress address) {
        const std::optional<FileOffset> start = starts[&section - sections.data()];
        return start ? *start + (address - section.address) : start;
      }));
}

ElfAddress Dso::ToElfAddress(FileOffset offset) {
  const ElfAddress unchanged{Raw(offset)};
  if (relocation_) return unchanged - *relocation_;
  const ElfFile* layout = Files().layout();
  return layout ? layout->AddressOf(offset).value_or(unchanged) : unchanged;
}

SourceMap* Dso::Sources() {
  const std::shared_ptr<ElfFile>& file = Files().dwarf;
  // A module's DWARF would need relocating.
  if (!sources_ && file && !file->is_relocatable()) sources_ = std::make_unique<SourceMap>(file);
  return sources_.get();
}

std::string Dso::FindSourceLine(FileOffset offset) {
  return Sources() ? LineText(sources_->FindLine(ToElfAddress(offset))) : "";
}

const std::vector<InlineFrame>& Dso::FindInlineFrames(FileOffset offset) {
  // All the addresses of an object without DWARF share one empty list.
  if (!Sources()) return inline_frames_[FileOffset{}];
  const auto [found, is_new] = inline_frames_.try_emplace(offset);
  if (!is_new) return found->second;
  for (const SourceScope& scope : sources_->FindScopes(ToElfAddress(offset))) {
    std::string function(scope.function);
    if (search_->options().demangle) function = Demangle(function).value_or(function);
    found->second.push_back({std::move(function), LineText(scope)});
  }
  return found->second;
}

CodeRule Dso::FindFrameRule(FileOffset offset) {
  if (!Files().binary) return {.is_mapped = true};
  if (!call_frames_) call_frames_ = std::make_unique<CallFrameTable>(Files());
  return {.is_mapped = true, .has_binary = true, .rule = call_frames_->Find(ToElfAddress(offset))};
}

}  // namespace perfrig
