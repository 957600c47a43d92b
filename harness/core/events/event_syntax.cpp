#include "harness/core/events/event_syntax.h"

#include <algorithm>
#include <cctype>

namespace perfrig {
namespace {

bool IsAlphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsSpace(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

bool IsNameCharacter(char c) {
  return IsAlphanumeric(c) || std::string_view("_-.*?[]!").find(c) != std::string_view::npos;
}

bool IsValueCharacter(char c) { return IsNameCharacter(c) || c == ':'; }
// A vendor's event takes its options as ":c=1".
bool IsHeadCharacter(char c) { return IsValueCharacter(c) || c == '='; }

bool ConsistsOf(std::string_view word, std::string_view letters) {
  return !word.empty() && word.find_first_not_of(letters) == std::string_view::npos;
}

class Scanner {
 public:
  Scanner(const EventText& text, std::string_view rest) : text_(text), rest_(rest) {}

  Result<std::vector<GroupSyntax>> List() {
    std::vector<GroupSyntax> groups;
    do {
      groups.push_back(PERFRIG_TRY(Item()));
    } while (TakeAfterSpace(','));
    if (!rest_.empty()) return Expected("',' or the end");
    return groups;
  }

 private:
  Result<GroupSyntax> Item() {
    GroupSyntax group;
    TakeWhile(IsSpace);
    const std::string_view start = rest_;
    const std::string_view name = TakeWhile(IsNameCharacter);
    if (!Take('{')) {
      rest_ = start;
      group.events.push_back(PERFRIG_TRY(Event()));
      return group;
    }
    group.braced = true;
    group.name = name;
    do {
      group.events.push_back(PERFRIG_TRY(Event()));
    } while (TakeAfterSpace(','));
    if (!Take('}')) return Expected("',' or '}'");
    if (Take(':')) group.modifiers = PERFRIG_TRY(Word(IsAlphanumeric, "modifiers"));
    return group;
  }

  Result<EventSyntax> Event() {
    EventSyntax event;
    TakeWhile(IsSpace);
    const std::string_view start = rest_;
    if (rest_.starts_with("mem:")) {
      event.breakpoint = PERFRIG_TRY(Breakpoint());
      event.head = Since(start);
    } else {
      event.head = PERFRIG_TRY(Head());
    }
    if (Take('/')) event.terms = PERFRIG_TRY(Terms());
    event.modifiers =
        Take(':') ? PERFRIG_TRY(Word(IsAlphanumeric, "modifiers")) : TakeWhile(IsAlphanumeric);
    event.text = Since(start);
    return event;
  }

  // Leaves a last ":modifiers" unread.
  Result<std::string_view> Head() {
    const std::string_view start = rest_;
    const std::string_view head = PERFRIG_TRY(Word(IsHeadCharacter, "an event"));
    const size_t colon = head.rfind(':');
    if (colon == std::string_view::npos || rest_.starts_with('/')) return head;
    if (colon + 1 < head.size() && !ConsistsOf(head.substr(colon + 1), kModifierLetters)) {
      return head;
    }
    rest_ = start.substr(colon);
    return head.substr(0, colon);
  }

  Result<BreakpointSyntax> Breakpoint() {
    BreakpointSyntax breakpoint;
    rest_.remove_prefix(std::string_view("mem:").size());
    breakpoint.address = PERFRIG_TRY(Word(IsAlphanumeric, "an address"));
    if (rest_.size() > 1 && IsDigit(rest_[1]) && Take('/')) {
      breakpoint.length = TakeWhile(IsAlphanumeric);
    }
    if (rest_.size() > 1 && ConsistsOf(rest_.substr(1, 1), "rwx") && Take(':')) {
      breakpoint.access = TakeWhile(IsAlphanumeric);
    }
    return breakpoint;
  }

  Result<std::vector<TermSyntax>> Terms() {
    std::vector<TermSyntax> terms;
    if (TakeAfterSpace('/')) return terms;
    do {
      TakeWhile(IsSpace);
      TermSyntax term{PERFRIG_TRY(Word(IsNameCharacter, "a term"))};
      if (TakeAfterSpace('=')) term.value = PERFRIG_TRY(Value());
      terms.push_back(term);
    } while (TakeAfterSpace(','));
    if (!Take('/')) return Expected("',' or '/'");
    return terms;
  }

  Result<std::string_view> Value() {
    if (!TakeAfterSpace('\'')) return Word(IsValueCharacter, "a value");
    const std::string_view value = TakeWhile([](char c) { return c != '\''; });
    if (!Take('\'')) return Expected("a closing quote");
    return value;
  }

  Result<std::string_view> Word(bool (*belongs)(char), std::string_view what) {
    const std::string_view word = TakeWhile(belongs);
    if (word.empty()) return Expected(what);
    return word;
  }

  std::string_view TakeWhile(bool (*belongs)(char)) {
    const std::string_view start = rest_;
    rest_.remove_prefix(std::find_if_not(rest_.begin(), rest_.end(), belongs) - rest_.begin());
    return Since(start);
  }

  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool TakeAfterSpace(char c) {
    TakeWhile(IsSpace);
    return Take(c);
  }

  std::string_view Since(std::string_view start) const {
    return start.substr(0, start.size() - rest_.size());
  }

  Failure Expected(std::string_view what) const {
    return text_.ErrorAt(rest_, fmt::format("expected {}", what));
  }

  const EventText& text_;
  std::string_view rest_;
};

}  // namespace

Result<std::vector<GroupSyntax>> EventText::Parse() const { return Scanner(*this, text_).List(); }

Failure EventText::ErrorAt(std::string_view piece, std::string_view message) const {
  // A long list is shown around the place, so that the caret's line does not wrap.
  constexpr size_t kShownEachSide = 45;
  const size_t column = piece.data() - text_.data();
  const size_t first = column - std::min(column, kShownEachSide);
  const std::string_view before = first > 0 ? "..." : "";
  const std::string_view after = text_.size() - column > kShownEachSide ? "..." : "";
  std::string shown(text_.substr(first, column - first + kShownEachSide));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return Fail("{}\n  {}{}{}\n  {}^", message, before, shown, after,
              std::string(before.size() + column - first, ' '));
}

}  // namespace perfrig
