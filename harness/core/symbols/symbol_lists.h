// Symbols from text: the kernel's kallsyms and a JIT's perf-PID.map. Names point into the text.
// A line that does not parse is passed over.
#pragma once

#include <map>

#include "harness/core/symbols/symbol_table.h"

namespace perfrig {

struct Kallsyms {
  std::vector<Symbol> kernel;
  // By the name that follows them, such as "[ext4]". Sorted, and each with its end.
  std::map<std::string_view, std::vector<Symbol>> modules;
};

// Code and data symbols only. A list whose addresses are hidden, and so all zero, gives none.
Kallsyms ParseKallsyms(std::string_view text);

// Lines of "START SIZE NAME". Of several at one address the last counts, as code gets replaced.
std::vector<Symbol> ParseJitMap(std::string_view text);

}  // namespace perfrig
