#include "harness/core/symbols/source_map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <deque>

namespace perfrig {
namespace {

// Far beyond real nesting, and it bounds recursion on corrupt input.
constexpr int kDeepestNesting = 256;

// Address ranges that do not overlap, each with a value.
template <typename Value>
class RangeIndex {
 public:
  void AddRangesOf(Dwarf_Die& die, const Value& value) {
    Dwarf_Addr base = 0;
    Range range = {.value = value};
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &range.start, &range.end)) > 0;) {
      // The linker moves the code that it discards to address zero.
      if (range.start != 0 && range.start < range.end) ranges_.push_back(range);
    }
  }

  // Of ranges with one start, such as a template's copies in several units, the first counts.
  void Finish() {
    std::stable_sort(ranges_.begin(), ranges_.end(),
                     [](const Range& a, const Range& b) { return a.start < b.start; });
    ranges_.erase(std::unique(ranges_.begin(), ranges_.end(),
                              [](const Range& a, const Range& b) { return a.start == b.start; }),
                  ranges_.end());
  }

  Value* Find(ElfAddress address) {
    const auto after = std::partition_point(
        ranges_.begin(), ranges_.end(), [&](const Range& r) { return r.start <= Raw(address); });
    if (after == ranges_.begin() || Raw(address) >= after[-1].end) return nullptr;
    return &after[-1].value;
  }

 private:
  struct Range {
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    Value value;
  };
  std::vector<Range> ranges_;
};

void ForEachChild(Dwarf_Die& parent, const auto& visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (dwarf_siblingof(&child, &child) == 0);
}

// A function, or one inlined call of a function.
struct Scope {
  Dwarf_Die die;
  std::optional<RangeIndex<Scope*>> inner;  // Its functions or inlined calls, once indexed.
};

bool MayHoldFunctions(int tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
         tag == DW_TAG_lexical_block || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
         tag == DW_TAG_union_type;
}

std::string_view TextOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text ? text : "";
}

Dwarf_Word NumberOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &number);
  return number;
}

std::string_view FunctionName(Dwarf_Die& call) {
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (const std::string_view text = TextOf(call, name); !text.empty()) return text;
  }
  return "??";
}

SourceScope CallSiteOf(Dwarf_Die& call, Dwarf_Die& unit) {
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  const char* file = dwarf_filesrc(files, NumberOf(call, DW_AT_call_file), nullptr, nullptr);
  return {.file = file ? file : "", .line = static_cast<uint32_t>(NumberOf(call, DW_AT_call_line))};
}

}  // namespace

struct SourceMap::Index {
  ~Index() { dwarf_end(dwarf); }

  void Add(Dwarf_Die& die, RangeIndex<Scope*>& ranges) {
    if (!dwarf_hasattr(&die, DW_AT_low_pc) && !dwarf_hasattr(&die, DW_AT_ranges)) return;
    scopes.push_back({die});
    ranges.AddRangesOf(die, &scopes.back());
  }

  void Collect(Dwarf_Die& parent, int wanted, int depth, RangeIndex<Scope*>& ranges) {
    if (depth > kDeepestNesting) return;
    ForEachChild(parent, [&](Dwarf_Die& child) {
      const int tag = dwarf_tag(&child);
      if (tag == wanted) Add(child, ranges);
      if (wanted == DW_TAG_subprogram ? MayHoldFunctions(tag) : tag == DW_TAG_lexical_block) {
        Collect(child, wanted, depth + 1, ranges);
      }
    });
  }

  // The child of `outer`, with the tag `wanted`, that covers the address.
  Scope* FindInner(Scope& outer, int wanted, ElfAddress address) {
    if (!outer.inner) {
      Collect(outer.die, wanted, 0, outer.inner.emplace());
      outer.inner->Finish();
    }
    Scope** found = outer.inner->Find(address);
    return found ? *found : nullptr;
  }

  Dwarf* dwarf = nullptr;
  std::deque<Scope> scopes;
  RangeIndex<Scope*> units;
};

SourceMap::SourceMap(std::shared_ptr<ElfFile> file)
    : file_(std::move(file)), index_(std::make_unique<Index>()) {
  index_->dwarf = dwarf_begin_elf(file_->handle(), DWARF_C_READ, nullptr);
  // .debug_aranges would be quicker, but clang leaves it out.
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  while (dwarf_get_units(index_->dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0) {
    index_->Add(die, index_->units);
  }
  index_->units.Finish();
}

SourceMap::~SourceMap() = default;

SourceScope SourceMap::FindLine(ElfAddress address) {
  Scope** unit = index_->units.Find(address);
  Dwarf_Line* line = unit ? dwarf_getsrc_die(&(*unit)->die, Raw(address)) : nullptr;
  const char* file = dwarf_linesrc(line, nullptr, nullptr);
  int number = 0;
  if (!file || dwarf_lineno(line, &number) != 0) return {};
  return {.file = file, .line = static_cast<uint32_t>(number)};
}

std::vector<SourceScope> SourceMap::FindScopes(ElfAddress address) {
  Scope** unit = index_->units.Find(address);
  if (!unit) return {};
  Dwarf_Die& unit_die = (*unit)->die;
  std::vector<SourceScope> scopes;
  Scope* scope = index_->FindInner(**unit, DW_TAG_subprogram, address);
  while (scope) {
    Scope* inner = index_->FindInner(*scope, DW_TAG_inlined_subroutine, address);
    scopes.push_back(inner ? CallSiteOf(inner->die, unit_die) : FindLine(address));
    if (scopes.size() > 1) scopes.back().function = FunctionName(scope->die);
    scope = inner;
  }
  std::reverse(scopes.begin(), scopes.end());
  return scopes;
}

}  // namespace perfrig
