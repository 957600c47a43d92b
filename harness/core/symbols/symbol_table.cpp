#include "harness/core/symbols/symbol_table.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "harness/core/base/bytes.h"
#include "harness/core/symbols/demangle.h"

namespace perfrig {
namespace {

constexpr auto kByStart = [](const Symbol& a, const Symbol& b) { return a.start < b.start; };

void StretchUnsized(std::vector<Symbol>& symbols) {
  for (size_t i = 0; i < symbols.size(); ++i) {
    Symbol& symbol = symbols[i];
    if (symbol.end != symbol.start) continue;
    symbol.end = i + 1 < symbols.size() ? symbols[i + 1].start : GuessedEnd(symbol.start);
  }
}

// Such as _init, which has no size and was stretched before the PLT's stubs were known.
void CutAtPlt(std::vector<Symbol>& symbols) {
  for (size_t i = 1; i < symbols.size(); ++i) {
    if (symbols[i].kind != Symbol::Kind::kPltEntry && symbols[i].name != ".plt") continue;
    symbols[i - 1].end = std::min(symbols[i - 1].end, symbols[i].start);
  }
}

size_t LeadingUnderscores(std::string_view name) {
  return std::min(name.find_first_not_of('_'), name.size());
}

}  // namespace

FileOffset GuessedEnd(FileOffset start) {
  constexpr uint64_t kPage = 4096;
  return std::max(start, FileOffset{AlignUp(Raw(start), kPage) + kPage});
}

std::string_view SymbolTable::Keep(std::string text) {
  return texts_.emplace_front(std::move(text));
}

void SymbolTable::Add(std::vector<Symbol> symbols) {
  if (symbols.empty()) return;
  if (!std::is_sorted(symbols.begin(), symbols.end(), kByStart)) {
    std::stable_sort(symbols.begin(), symbols.end(), kByStart);
  }
  if (symbols_.empty()) {
    symbols_ = std::move(symbols);
  } else {
    const auto added = symbols_.insert(symbols_.end(), symbols.begin(), symbols.end());
    std::inplace_merge(symbols_.begin(), added, symbols_.end(), kByStart);
  }
  StretchUnsized(symbols_);
  DropAliases();
  CutAtPlt(symbols_);
  BuildIndex();
}

SymbolRun SymbolTable::FindRun(FileOffset offset) {
  if (symbols_.empty()) return {};
  if (offset < symbols_.front().start) return {.last = symbols_.front().start - 1};
  const size_t slice = std::min((offset - symbols_.front().start) >> shift_, slices_.size() - 2);
  const auto after =
      std::upper_bound(symbols_.begin() + slices_[slice], symbols_.begin() + slices_[slice + 1],
                       Symbol{.start = offset}, kByStart);
  size_t index = after - symbols_.begin() - 1;
  SymbolRun run = {.first = symbols_[index].start};
  if (after != symbols_.end()) run.last = after->start - 1;
  while (offset >= symbols_[index].end) {
    run.first = std::max(run.first, symbols_[index].end);
    if (enclosing_[index] == index) return run;
    index = enclosing_[index];
  }
  FinishName(symbols_[index]);
  return {&symbols_[index], run.first, std::min(run.last, symbols_[index].end - 1)};
}

void SymbolTable::FinishName(Symbol& symbol) {
  if (symbol.name_is_final) return;
  symbol.name_is_final = true;
  std::optional<std::string> name = demangle_ ? Demangle(symbol.name) : std::nullopt;
  if (symbol.kind == Symbol::Kind::kPltEntry) {
    name = name.value_or(std::string(symbol.name)) + "@plt";
  }
  if (name) symbol.name = Keep(std::move(*name));
}

bool SymbolTable::IsBetter(Symbol& challenger, Symbol& holder) {
  const auto standing = [](const Symbol& s) { return std::pair(s.end != s.start, s.binding); };
  if (standing(challenger) != standing(holder)) return standing(challenger) > standing(holder);
  if (challenger.name == holder.name) return false;
  FinishName(challenger);
  FinishName(holder);
  // Before Linux 4.17, each system call had a wrapper of the same length at the same address.
  const auto is_wrapper = [](const Symbol& s) {
    return s.name.starts_with("SyS") || s.name.starts_with("compat_SyS");
  };
  return std::tuple(LeadingUnderscores(challenger.name), holder.name.size(),
                    is_wrapper(challenger)) <
         std::tuple(LeadingUnderscores(holder.name), challenger.name.size(), is_wrapper(holder));
}

void SymbolTable::DropAliases() {
  size_t last = 0;
  for (size_t i = 1; i < symbols_.size(); ++i) {
    if (symbols_[i].start != symbols_[last].start) {
      symbols_[++last] = symbols_[i];
    } else if (IsBetter(symbols_[i], symbols_[last])) {
      symbols_[last] = symbols_[i];
    }
  }
  symbols_.resize(last + 1);
}

void SymbolTable::BuildIndex() {
  const FileOffset first = symbols_.front().start;
  const uint64_t span = symbols_.back().start - first;
  shift_ = std::min<int>(63, std::bit_width(span / (2 * symbols_.size())));
  slices_.assign((span >> shift_) + 2, 0);
  enclosing_.resize(symbols_.size());
  std::vector<uint32_t> open;
  for (uint32_t i = 0; i < symbols_.size(); ++i) {
    ++slices_[((symbols_[i].start - first) >> shift_) + 1];
    while (!open.empty() && symbols_[open.back()].end <= symbols_[i].start) open.pop_back();
    enclosing_[i] = open.empty() ? i : open.back();
    // Those that end within this one can never be reached through it.
    while (!open.empty() && symbols_[open.back()].end <= symbols_[i].end) open.pop_back();
    open.push_back(i);
  }
  for (size_t i = 1; i < slices_.size(); ++i) slices_[i] += slices_[i - 1];
}

}  // namespace perfrig
