#include "harness/core/symbols/symbol_lists.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "harness/core/base/text_pieces.h"

namespace perfrig {
namespace {

bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

void ForEachLine(std::string_view text, const auto& visit) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  while (!text.empty()) visit(Trimmed(TakeLine(text)));
}

// Consumes a hex number and the blanks after it.
std::optional<uint64_t> TakeHex(std::string_view& line) {
  if (line.starts_with("0x")) line.remove_prefix(2);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(line.begin(), line.end(), value, 16);
  if (error != std::errc() || end == line.end() || !IsBlank(*end)) return std::nullopt;
  line = Trimmed({end, line.end()});
  return value;
}

// From nm's letter for it.
std::optional<Symbol> SymbolOfType(char type) {
  using enum Symbol::Binding;
  switch (type) {
    case 'T':
      return Symbol{.binding = kGlobal};
    case 't':
    case 'w':
      return Symbol{.binding = kLocal};
    case 'W':
      return Symbol{.binding = kWeak};
    case 'D':
    case 'B':
      return Symbol{.binding = kGlobal, .kind = Symbol::Kind::kObject};
    case 'd':
    case 'b':
      return Symbol{.binding = kLocal, .kind = Symbol::Kind::kObject};
    default:
      return std::nullopt;
  }
}

struct ModuleSymbol {
  std::string_view module;
  Symbol symbol;
};

// Modules interleave in memory, so a symbol must not reach across another module to its own next.
void SplitModules(std::vector<ModuleSymbol> all, Kallsyms& list) {
  std::stable_sort(all.begin(), all.end(), [](const ModuleSymbol& a, const ModuleSymbol& b) {
    return a.symbol.start < b.symbol.start;
  });
  for (size_t i = 0; i < all.size(); ++i) {
    Symbol symbol = all[i].symbol;
    symbol.end = GuessedEnd(symbol.start);
    if (i + 1 < all.size()) {
      const FileOffset next = all[i + 1].symbol.start;
      symbol.end = all[i + 1].module == all[i].module ? next : std::min(next, symbol.end);
    }
    list.modules[all[i].module].push_back(symbol);
  }
}

}  // namespace

Kallsyms ParseKallsyms(std::string_view text) {
  constexpr size_t kTypicalLine = 36;
  Kallsyms list;
  list.kernel.reserve(text.size() / kTypicalLine);
  std::vector<ModuleSymbol> in_modules;
  bool hidden = true;
  ForEachLine(text, [&](std::string_view line) {
    const std::optional<uint64_t> address = TakeHex(line);
    if (!address || line.size() < 3 || !IsBlank(line[1])) return;
    // The symbol that tells where the kernel was loaded is absolute on some architectures.
    std::optional<Symbol> symbol = SymbolOfType(line == "A _text" ? 'T' : line[0]);
    line = Trimmed(line.substr(2));
    if (!symbol || line.starts_with('$')) return;
    hidden &= *address == 0;
    symbol->start = symbol->end = FileOffset{*address};
    const size_t module = line.ends_with(']') ? line.rfind('[') : std::string_view::npos;
    symbol->name = Trimmed(line.substr(0, module));
    if (module == std::string_view::npos) {
      list.kernel.push_back(*symbol);
    } else {
      in_modules.push_back({line.substr(module), *symbol});
    }
  });
  if (hidden) return {};
  SplitModules(std::move(in_modules), list);
  return list;
}

std::vector<Symbol> ParseJitMap(std::string_view text) {
  std::vector<Symbol> symbols;
  ForEachLine(text, [&](std::string_view line) {
    const std::optional<uint64_t> start = TakeHex(line);
    const std::optional<uint64_t> size = start ? TakeHex(line) : std::nullopt;
    if (!size) return;
    symbols.push_back(
        {FileOffset{*start}, FileOffset{*start + std::max<uint64_t>(*size, 1)}, line});
  });
  std::reverse(symbols.begin(), symbols.end());
  std::stable_sort(symbols.begin(), symbols.end(),
                   [](const Symbol& a, const Symbol& b) { return a.start < b.start; });
  symbols.erase(std::unique(symbols.begin(), symbols.end(),
                            [](const Symbol& a, const Symbol& b) { return a.start == b.start; }),
                symbols.end());
  return symbols;
}

}  // namespace perfrig
