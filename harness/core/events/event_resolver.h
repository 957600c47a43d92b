// Looks up what one event's name stands for on a machine.
#pragma once

#include <span>

#include "harness/core/events/event_names.h"
#include "harness/core/events/event_spec.h"
#include "harness/core/events/event_syntax.h"
#include "harness/core/events/pmu.h"

namespace perfrig {

class EventResolver {
 public:
  using Events = std::vector<EventSpec>;

  EventResolver(const EventText& text, const SystemFiles& files) : text_(text), files_(files) {}

  // One event or more, with their terms applied and their modifiers not yet.
  Result<Events> Resolve(const EventSyntax& syntax);

 private:
  Result<Events> Breakpoint(const EventSyntax& syntax) const;
  Result<Events> Legacy(const EventSyntax& syntax, LegacyEvent legacy);
  Result<Events> Tracepoints(const EventSyntax& syntax) const;
  Result<Events> Vendor(const EventSyntax& syntax, const Attr& attr);
  // These give no events if the name is not of their kind.
  Result<Events> OnNamedPmus(const EventSyntax& syntax);
  Result<Events> Alias(const EventSyntax& syntax);

  Result<EventSpec> Plain(const EventSyntax& syntax, EventSpec event) const;
  Failure Unknown(const EventSyntax& syntax);

  const std::vector<Pmu>& pmus();
  bool hybrid();

  const EventText& text_;
  const SystemFiles& files_;
  std::optional<std::vector<Pmu>> pmus_;
};

}  // namespace perfrig
