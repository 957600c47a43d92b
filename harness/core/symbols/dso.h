// Something that addresses can be mapped to: a binary, the kernel, a module, JIT code or plain
// memory. Whatever describes it is loaded when it is first needed.
#pragma once

#include <unordered_map>

#include "harness/core/symbols/source_map.h"
#include "harness/core/symbols/symbol_table.h"
#include "harness/core/symbols/unwinder.h"

namespace perfrig {

enum class DsoKind : uint8_t {
  kBinary,
  kVdso,
  kJit,
  kModule,
  kNoFile,  // Has only the symbols that it is given.
};

struct DsoIdentity {
  std::string name;        // As `script` prints it: for a binary, its path.
  std::string short_name;  // As `report` prints it. By default, the last part of the name.
  std::string path;        // By default, the name.
  DsoKind kind = DsoKind::kBinary;
  BuildId build_id;
  uint32_t number = 0;  // Its place among its machine's objects.
};

// One function of those that an instruction belongs to.
struct InlineFrame {
  std::string function;     // Empty for the function that the symbol names.
  std::string source_line;  // "file.c:12", or empty.
};

class Dso {
 public:
  // Without a search, which must outlive it, it has only the symbols that it is given.
  explicit Dso(DsoIdentity identity, const SymbolSearch* search = nullptr);
  Dso(const Dso&) = delete;
  ~Dso();

  const std::string& name() const { return identity_.name; }
  const std::string& short_name() const { return identity_.short_name; }
  const DsoIdentity& identity() const { return identity_; }

  // Instead of searching for them. Call it before the first FindSymbol().
  void SetSymbols(SymbolTable symbols);
  // For a kernel, whose offsets are addresses: its image, and how far that was moved.
  void SetImage(ObjectFiles files, uint64_t relocation);

  // Lasts as long as this object. Null if there is none.
  const Symbol* FindSymbol(FileOffset offset) { return FindSymbolRun(offset).symbol; }
  SymbolRun FindSymbolRun(FileOffset offset) {
    if (!has_symbols_) [[unlikely]]
      LoadSymbols();
    return symbols_.FindRun(offset);
  }

  // The offset as objdump has it, or unchanged if the file is missing.
  ElfAddress ToElfAddress(FileOffset offset);
  // "file.c:12", or empty.
  std::string FindSourceLine(FileOffset offset);
  // Innermost first, or empty without DWARF. Lasts as long as this object.
  const std::vector<InlineFrame>& FindInlineFrames(FileOffset offset);
  CodeRule FindFrameRule(FileOffset offset);

 private:
  const ObjectFiles& Files();
  SourceMap* Sources();
  void LoadSymbols();
  void LoadBinarySymbols();
  void LoadModuleSymbols();

  DsoIdentity identity_;
  const SymbolSearch* search_;
  bool has_symbols_ = false;
  SymbolTable symbols_;
  std::optional<ObjectFiles> files_;
  std::optional<uint64_t> relocation_;
  std::unique_ptr<SourceMap> sources_;
  std::unique_ptr<CallFrameTable> call_frames_;
  std::unordered_map<FileOffset, std::vector<InlineFrame>> inline_frames_;
};

// What follows the last slash.
std::string_view BaseName(std::string_view path);

}  // namespace perfrig
