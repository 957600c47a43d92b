// The symbols of one object, as a flat sorted array.
#pragma once

#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/base/ids.h"

namespace perfrig {

// For the kernel and for JIT code, which have no file, an offset is the address itself.
struct Symbol {
  enum class Binding : uint8_t { kWeak, kLocal, kGlobal };  // In rising order of preference.
  enum class Kind : uint8_t { kFunction, kObject, kPltEntry };

  FileOffset start{};
  FileOffset end{};  // Equal to `start` if the size is unknown.
  std::string_view name;
  Binding binding = Binding::kGlobal;
  Kind kind = Kind::kFunction;
  bool name_is_final = false;  // Demangled, and with "@plt" where that is due.
};

// A stretch of offsets that all have one symbol, or all have none.
struct SymbolRun {
  const Symbol* symbol = nullptr;
  FileOffset first{};
  FileOffset last{UINT64_MAX};
};

class SymbolTable {
 public:
  SymbolTable() = default;
  explicit SymbolTable(bool demangle) : demangle_(demangle) {}
  SymbolTable(SymbolTable&&) = default;
  SymbolTable& operator=(SymbolTable&&) = default;

  // Holds text for as long as the table lives, for names to point into.
  std::string_view Keep(std::string text);

  // Takes symbols in any order, and ends every earlier result of Find(). As in perf, a symbol
  // without a size reaches to the next one, and of several at one place the best known name stays.
  void Add(std::vector<Symbol> symbols);

  // The innermost symbol that covers `offset`, with its final name, or null.
  const Symbol* Find(FileOffset offset) { return FindRun(offset).symbol; }
  SymbolRun FindRun(FileOffset offset);

  // In order. A name may not be final yet.
  std::span<const Symbol> symbols() const { return symbols_; }
  bool empty() const { return symbols_.empty(); }

 private:
  void FinishName(Symbol& symbol);
  bool IsBetter(Symbol& challenger, Symbol& holder);
  void DropAliases();
  void BuildIndex();

  bool demangle_ = false;
  std::forward_list<std::string> texts_;
  std::vector<Symbol> symbols_;
  // For each symbol, the nearest earlier one that reaches past its start, or else itself.
  std::vector<uint32_t> enclosing_;
  // For each slice of 2^shift_ bytes from the first symbol on, how many symbols start before it.
  std::vector<uint32_t> slices_;
  int shift_ = 0;
};

// Where a symbol without a size ends when no neighbour bounds it: a page or two further on.
FileOffset GuessedEnd(FileOffset start);

}  // namespace perfrig
