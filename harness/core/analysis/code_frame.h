// One function on a call stack, which may have been inlined into the next.
#pragma once

#include <span>

#include "harness/core/machine/stack_walker.h"

namespace perfrig {

struct StackOptions {
  bool inlines = true;
  uint64_t max_stack = kDefaultMaxStack;
};

struct CodeFrame {
  bool is_inlined() const { return scope && !scope->function.empty(); }
  // Empty without a symbol.
  std::string_view function() const {
    if (is_inlined()) return scope->function;
    return location.symbol ? location.symbol->name : "";
  }
  // "file.c:12", or empty. This reads DWARF.
  std::string SourceLine() const {
    if (scope) return scope->source_line;
    return location.dso ? location.dso->FindSourceLine(location.offset) : "";
  }

  Location location;
  const InlineFrame* scope = nullptr;  // Set if the location was split into its inlined calls.
};

// Calls `visit` with each function at the location, innermost first.
void ForEachInlined(const Location& location, const auto& visit) {
  std::span<const InlineFrame> scopes;
  if (location.symbol) scopes = location.dso->FindInlineFrames(location.offset);
  if (scopes.empty()) visit(CodeFrame{location});
  for (const InlineFrame& scope : scopes) visit(CodeFrame{location, &scope});
}

// What perf shows for want of a source line: "libc.so.6[9a1f0]". The location has an object.
inline std::string ObjectAndAddress(const Location& location) {
  return fmt::format("{}[{:x}]", location.dso->short_name(),
                     location.dso->ToElfAddress(location.offset));
}

}  // namespace perfrig
