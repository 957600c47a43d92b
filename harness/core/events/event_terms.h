// The terms between an event's slashes, such as "event=0x3c,period=1000".
#pragma once

#include <span>

#include "harness/core/events/event_names.h"
#include "harness/core/events/event_spec.h"
#include "harness/core/events/event_syntax.h"
#include "harness/core/events/pmu.h"

namespace perfrig {

// The config that "r1a8" or "r0x1a8" stands for.
std::optional<uint64_t> ParseRawEvent(std::string_view word);

// Applies terms to an event. `pmu` may be null, which leaves only the terms that every event takes.
class TermApplier {
 public:
  // On a hybrid machine a legacy event has to say which PMU it is for.
  TermApplier(const EventText& text, const Pmu* pmu, bool hybrid, EventSpec& event)
      : text_(text), pmu_(pmu), hybrid_(hybrid), event_(event) {}

  // A named event goes first, so that the other terms change it wherever they stand.
  Result<void> Apply(std::span<const TermSyntax> terms);

  void SetLegacy(LegacyEvent legacy);

 private:
  // Each says whether the term was of its kind.
  Result<bool> ApplyNamedEvent(const TermSyntax& term, std::span<const TermSyntax> all);
  Result<bool> ApplyFormat(std::string_view name, std::optional<std::string_view> value);

  Result<void> ApplyAlias(const PmuAlias& alias, std::span<const TermSyntax> all);
  Result<void> ApplySetting(const TermSyntax& term);
  Failure Unknown(const TermSyntax& term) const;

  const EventText& text_;
  const Pmu* pmu_;
  bool hybrid_;
  EventSpec& event_;
};

}  // namespace perfrig
