#include "harness/core/events/event_resolver.h"

#include <algorithm>

#include "harness/core/base/text.h"
#include "harness/core/events/event_terms.h"
#include "harness/core/events/modifiers.h"
#include "harness/core/events/tracepoints.h"
#include "harness/core/events/vendor_events.h"

namespace perfrig {
namespace {

#if defined(__aarch64__)
constexpr uint64_t kInstructionBreakpointLength = 4;
#else
constexpr uint64_t kInstructionBreakpointLength = sizeof(long);
#endif

std::span<const TermSyntax> TermsOf(const EventSyntax& syntax) {
  return syntax.terms ? std::span(*syntax.terms) : std::span<const TermSyntax>();
}

ToolEvent FindToolEvent(std::string_view name) {
  if (name == "duration_time") return ToolEvent::kDuration;
  if (name == "user_time") return ToolEvent::kUserTime;
  if (name == "system_time") return ToolEvent::kSystemTime;
  return ToolEvent::kNone;
}

// "4:0x1a8" is a type and a config, and "r1a8" a raw event.
std::optional<LegacyEvent> FindNumericEvent(std::string_view head) {
  if (const auto raw = ParseRawEvent(head)) return LegacyEvent{EventType::kRaw, *raw};
  const size_t colon = head.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto type = ParseUnsigned(head.substr(0, colon));
  const auto config = ParseUnsigned(head.substr(colon + 1));
  if (!type || !config || *type > UINT32_MAX) return std::nullopt;
  return LegacyEvent{static_cast<EventType>(*type), *config};
}

bool CountsOnCores(EventType type) {
  return type == EventType::kHardware || type == EventType::kCache || type == EventType::kRaw;
}

EventSpec EventOn(const Pmu& pmu, std::string name) {
  return {.attr = {.type = pmu.type()},
          .name = std::move(name),
          .pmu = pmu.name(),
          .cpus = pmu.cpus(),
          .on_core_pmu = pmu.is_core(),
          .cpu_wide_only = !pmu.is_core() && pmu.cpus().has_value()};
}

// "cycles/period=9/u" on cpu_atom is "cpu_atom/cycles,period=9/u".
std::string QualifiedName(const Pmu& pmu, const EventSyntax& syntax) {
  std::string inside(syntax.head);
  for (const TermSyntax& term : TermsOf(syntax)) {
    inside += fmt::format(",{}{}{}", term.name, term.value ? "=" : "", term.value.value_or(""));
  }
  return fmt::format("{}/{}/{}", pmu.name(), inside, syntax.modifiers);
}

}  // namespace

Result<EventResolver::Events> EventResolver::Resolve(const EventSyntax& syntax) {
  if (syntax.breakpoint) return Breakpoint(syntax);
  if (const ToolEvent tool = FindToolEvent(syntax.head); tool != ToolEvent::kNone) {
    const Attr dummy{.type = EventType::kSoftware, .config = Raw(SoftwareEvent::kDummy)};
    return Events{PERFRIG_TRY(Plain(syntax, {.attr = dummy, .unit = "ns", .tool = tool}))};
  }
  if (const auto legacy = FindLegacyEvent(syntax.head)) return Legacy(syntax, *legacy);
  if (Events events = PERFRIG_TRY(OnNamedPmus(syntax)); !events.empty()) return events;
  if (Events events = PERFRIG_TRY(Alias(syntax)); !events.empty()) return events;
  if (const auto numeric = FindNumericEvent(syntax.head)) return Legacy(syntax, *numeric);

  // "cycles:x" has a wrong modifier, however much it looks like a tracepoint.
  const size_t colon = syntax.head.find(':');
  const std::string_view first = syntax.head.substr(0, colon);
  const auto colons = std::count(syntax.head.begin(), syntax.head.end(), ':');
  Result<Events> tracepoints = colons == 1 ? Tracepoints(syntax) : Unknown(syntax);
  if (tracepoints) return tracepoints;
  if (colons > 0 && (FindLegacyEvent(first) || ParseRawEvent(first))) {
    PERFRIG_TRY(CheckModifiers(text_, syntax.head.substr(colon + 1)));
  }
  const auto vendor = PERFRIG_TRY(text_.At(syntax.head, FindVendorEvent(syntax.head)));
  return vendor ? Vendor(syntax, *vendor) : tracepoints;
}

Result<EventSpec> EventResolver::Plain(const EventSyntax& syntax, EventSpec event) const {
  if (event.name.empty()) event.name = syntax.text;
  PERFRIG_TRY(TermApplier(text_, nullptr, false, event).Apply(TermsOf(syntax)));
  return event;
}

Result<EventResolver::Events> EventResolver::Breakpoint(const EventSyntax& syntax) const {
  const BreakpointSyntax& words = *syntax.breakpoint;
  Attr attr{.type = EventType::kBreakpoint};
  attr.config1 =
      PERFRIG_TRY(text_.At(words.address, ParseNumberBetween(words.address, 0, UINT64_MAX)));
  for (size_t i = 0; i < words.access.size(); ++i) {
    const size_t bit = std::string_view("rwx").find(words.access[i]);
    if (bit == std::string_view::npos || (attr.bp_type >> bit & 1) != 0) {
      return text_.ErrorAt(words.access.substr(i), "the access is r, w and x, each at most once");
    }
    attr.bp_type |= 1U << bit;
  }
  if (attr.bp_type == 0) attr.bp_type = kBreakOnRead | kBreakOnWrite;
  attr.config2 = attr.bp_type == kBreakOnExecute ? kInstructionBreakpointLength : 4;
  if (!words.length.empty()) {
    attr.config2 =
        PERFRIG_TRY(text_.At(words.length, ParseNumberBetween(words.length, 1, UINT64_MAX)));
  }
  return Events{PERFRIG_TRY(Plain(syntax, {.attr = attr}))};
}

Result<EventResolver::Events> EventResolver::Legacy(const EventSyntax& syntax, LegacyEvent legacy) {
  const EventSpec plain{.attr = {.type = legacy.type, .config = legacy.config},
                        .on_core_pmu = CountsOnCores(legacy.type)};
  if (!plain.on_core_pmu || !hybrid()) return Events{PERFRIG_TRY(Plain(syntax, plain))};
  Events events;
  for (const Pmu& pmu : pmus()) {
    if (!pmu.is_core()) continue;
    EventSpec event = EventOn(pmu, QualifiedName(pmu, syntax));
    TermApplier applier(text_, &pmu, true, event);
    if (legacy.type == EventType::kRaw) {
      event.attr.config = legacy.config;
    } else {
      applier.SetLegacy(legacy);
    }
    events.push_back(PERFRIG_TRY(Plain(syntax, event)));
  }
  return events;
}

Result<EventResolver::Events> EventResolver::OnNamedPmus(const EventSyntax& syntax) {
  Events events;
  if (!syntax.terms) return events;
  const bool exact = std::any_of(pmus().begin(), pmus().end(),
                                 [&](const Pmu& pmu) { return pmu.name() == syntax.head; });
  for (const Pmu& pmu : pmus()) {
    if (exact ? pmu.name() != syntax.head : !pmu.Matches(syntax.head)) continue;
    EventSpec event =
        EventOn(pmu, pmu.name() + std::string(syntax.text.substr(syntax.head.size())));
    PERFRIG_TRY(TermApplier(text_, &pmu, hybrid(), event).Apply(*syntax.terms));
    events.push_back(std::move(event));
  }
  return events;
}

Result<EventResolver::Events> EventResolver::Alias(const EventSyntax& syntax) {
  std::vector<TermSyntax> terms = {{syntax.head}};
  terms.insert(terms.end(), TermsOf(syntax).begin(), TermsOf(syntax).end());
  std::vector<const Pmu*> owners;
  for (const Pmu& pmu : pmus()) {
    if (pmu.FindAlias(syntax.head)) owners.push_back(&pmu);
  }
  Events events;
  for (const Pmu* pmu : owners) {
    const bool alone = owners.size() == 1 && !(pmu->is_core() && hybrid());
    EventSpec event = EventOn(*pmu, alone ? std::string(syntax.text) : QualifiedName(*pmu, syntax));
    PERFRIG_TRY(TermApplier(text_, pmu, hybrid(), event).Apply(terms));
    events.push_back(std::move(event));
  }
  return events;
}

Result<EventResolver::Events> EventResolver::Tracepoints(const EventSyntax& syntax) const {
  const size_t colon = syntax.head.find(':');
  const auto found =
      PERFRIG_TRY(text_.At(syntax.head, FindTracepoints(files_, syntax.head.substr(0, colon),
                                                        syntax.head.substr(colon + 1))));
  Events events;
  for (const Tracepoint& tracepoint : found) {
    events.push_back(PERFRIG_TRY(
        Plain(syntax, {.attr = {.type = EventType::kTracepoint, .config = tracepoint.id},
                       .name = WithModifiers(tracepoint.name, syntax.modifiers),
                       .tracepoint = tracepoint.name})));
  }
  return events;
}

Result<EventResolver::Events> EventResolver::Vendor(const EventSyntax& syntax, const Attr& attr) {
  EventSpec event{.on_core_pmu = CountsOnCores(attr.type)};
  for (const Pmu& pmu : pmus()) {
    if (pmu.type() == attr.type) event = EventOn(pmu, "");
  }
  event.attr = attr;
  return Events{PERFRIG_TRY(Plain(syntax, event))};
}

Failure EventResolver::Unknown(const EventSyntax& syntax) {
  std::vector<std::string> known = LegacyEventNames();
  known.insert(known.end(), {"duration_time", "user_time", "system_time"});
  for (const Pmu& pmu : pmus()) {
    if (syntax.terms) known.push_back(pmu.name());
    for (std::string& name : pmu.AliasNames()) known.push_back(std::move(name));
  }
  return text_.ErrorAt(
      syntax.head, UnknownWordMessage(syntax.terms ? "PMU or event" : "event", syntax.head, known));
}

const std::vector<Pmu>& EventResolver::pmus() {
  if (!pmus_) pmus_ = Pmu::All(files_);
  return *pmus_;
}

bool EventResolver::hybrid() {
  return std::count_if(pmus().begin(), pmus().end(), [](auto& pmu) { return pmu.is_core(); }) > 1;
}

}  // namespace perfrig
