// An event string taken apart, before any name in it is looked up. Every piece is a view of the
// string, which is how an error finds its column.
//
//   list      = item {"," item}
//   item      = event | [name] "{" event {"," event} "}" [":" modifiers]
//   event     = head ["/" [term {"," term}] "/"] [[":"] modifiers]
//   head      = name {":" name} | "mem:" number ["/" number] [":" access]
//   term      = name ["=" value]
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "harness/core/base/result.h"

namespace perfrig {

inline constexpr std::string_view kModifierLetters = "ukhpPGHSDIWe";

struct TermSyntax {
  std::string_view name;
  std::optional<std::string_view> value;  // Without its quotes.
};

struct BreakpointSyntax {
  std::string_view address;
  std::string_view length;
  std::string_view access;
};

struct EventSyntax {
  std::string_view text;  // All of it.
  std::string_view head;
  std::optional<BreakpointSyntax> breakpoint;
  std::optional<std::vector<TermSyntax>> terms;
  std::string_view modifiers;
};

// An event outside braces is a group of one.
struct GroupSyntax {
  bool braced = false;
  std::string_view name;
  std::vector<EventSyntax> events;
  std::string_view modifiers;
};

// The event string that errors point into.
class EventText {
 public:
  explicit EventText(std::string_view text) : text_(text) {}

  Result<std::vector<GroupSyntax>> Parse() const;

  // The message, then the string, then a caret under `piece`, which is a view of the string.
  Failure ErrorAt(std::string_view piece, std::string_view message) const;

  template <typename T>
  Result<T> At(std::string_view piece, Result<T> result) const {
    if (result) return result;
    return ErrorAt(piece, result.error().message);
  }

 private:
  std::string_view text_;
};

}  // namespace perfrig
