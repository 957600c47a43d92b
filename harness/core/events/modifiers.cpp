#include "harness/core/events/modifiers.h"

#include <algorithm>

namespace perfrig {
namespace {

constexpr size_t kMostPrecise = 3;

bool HasAny(std::string_view letters, std::string_view wanted) {
  return letters.find_first_of(wanted) != std::string_view::npos;
}

}  // namespace

Result<void> CheckModifiers(const EventText& text, std::string_view letters) {
  for (size_t i = 0; i < letters.size(); ++i) {
    const std::string_view letter = letters.substr(i, 1);
    if (!HasAny(letter, kModifierLetters)) {
      return text.ErrorAt(letter, fmt::format("unknown modifier '{}'; the modifiers are {}", letter,
                                              kModifierLetters));
    }
    const size_t earlier = std::count(letters.begin(), letters.begin() + i, letters[i]);
    if (letter == "p" && earlier >= kMostPrecise) {
      return text.ErrorAt(letter, "the highest precision is ppp");
    }
    if (letter != "p" && earlier > 0) {
      return text.ErrorAt(letter, fmt::format("modifier '{}' is given twice", letter));
    }
  }
  return {};
}

Result<void> ApplyModifiers(std::string_view own, std::string_view of_group, bool leader,
                            EventSpec& event) {
  const std::string all = fmt::format("{}{}", own, of_group);
  Attr& attr = event.attr;
  if (HasAny(all, "ukh")) {
    attr.exclude_user = !HasAny(all, "u");
    attr.exclude_kernel = !HasAny(all, "k");
    attr.exclude_hv = !HasAny(all, "h");
  }
  if (HasAny(all, "GH")) {
    attr.exclude_host = !HasAny(all, "H");
    attr.exclude_guest = !HasAny(all, "G");
  } else {
    // Guests are left out by default. Any letter of the event's own takes that default away, and
    // only user-space and precise counting bring it back.
    attr.exclude_guest = own.empty() || HasAny(all, "up");
  }
  const size_t precision = std::count(all.begin(), all.end(), 'p');
  if (precision > kMostPrecise) return Fail("with the event's own, that is more than ppp");
  attr.precise_ip = precision;
  attr.exclude_idle = HasAny(all, "I");
  attr.pinned = HasAny(leader ? all : own, "D");
  attr.exclusive = HasAny(leader ? all : own, "e");
  event.most_precise = HasAny(all, "P");
  event.sample_read = HasAny(all, "S");
  return {};
}

std::string WithModifiers(std::string name, std::string_view letters) {
  if (letters.empty()) return name;
  const size_t end = name.find_last_not_of(kModifierLetters);
  const bool has_separator = end != std::string::npos && (name[end] == ':' || name[end] == '/');
  return name.append(has_separator ? "" : ":").append(letters);
}

}  // namespace perfrig
