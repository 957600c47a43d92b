#include "harness/core/events/event_parser.h"

#include <algorithm>

#include "harness/core/events/event_resolver.h"
#include "harness/core/events/modifiers.h"

namespace perfrig {
namespace {

// The kernel's own limit on one argument is 128 KiB.
constexpr size_t kLongestText = 128 << 10;

struct Member {
  EventSpec event;
  const EventSyntax* syntax;
};

// The kernel keeps a group on one PMU, though software events and the like may join any.
bool TiedToPmu(const EventSpec& event) {
  return !event.pmu.empty() && (event.on_core_pmu || event.cpu_wide_only);
}

// The events that can join any PMU stay with the first.
std::vector<std::vector<Member>> SplitByPmu(std::vector<Member> members) {
  std::vector<std::string> pmus;
  std::vector<std::vector<Member>> parts(1);
  for (Member& member : members) {
    size_t part = 0;
    if (TiedToPmu(member.event)) {
      part = std::find(pmus.begin(), pmus.end(), member.event.pmu) - pmus.begin();
      if (part == pmus.size()) pmus.push_back(member.event.pmu);
    }
    parts.resize(std::max(parts.size(), part + 1));
    parts[part].push_back(std::move(member));
  }
  return parts;
}

Result<GroupSpec> MakeGroup(const EventText& text, const GroupSyntax& syntax,
                            std::vector<Member> members) {
  GroupSpec group{.name = std::string(syntax.name),
                  .weak = syntax.modifiers.find('W') != std::string_view::npos};
  for (Member& member : members) {
    EventSpec& event = group.events.emplace_back(std::move(member.event));
    PERFRIG_TRY(text.At(syntax.modifiers, ApplyModifiers(member.syntax->modifiers, syntax.modifiers,
                                                         group.events.size() == 1, event)));
    event.attr.size = NeededSize(event.attr);
  }
  return group;
}

Result<void> AddGroups(const EventText& text, const GroupSyntax& syntax, EventResolver& resolver,
                       std::vector<GroupSpec>& groups) {
  PERFRIG_TRY(CheckModifiers(text, syntax.modifiers));
  std::vector<Member> members;
  for (const EventSyntax& event : syntax.events) {
    PERFRIG_TRY(CheckModifiers(text, event.modifiers));
    if (const size_t weak = event.modifiers.find('W'); weak != std::string_view::npos) {
      return text.ErrorAt(event.modifiers.substr(weak), "W is for groups, as in {a,b}:W");
    }
    for (EventSpec& spec : PERFRIG_TRY(resolver.Resolve(event))) {
      members.push_back({std::move(spec), &event});
    }
  }
  std::vector<std::vector<Member>> parts;
  if (syntax.braced) {
    parts = SplitByPmu(std::move(members));
  } else {
    for (Member& member : members) parts.push_back({std::move(member)});
  }
  for (auto& part : parts) groups.push_back(PERFRIG_TRY(MakeGroup(text, syntax, std::move(part))));
  return {};
}

}  // namespace

Result<std::vector<GroupSpec>> ParseEvents(std::string_view text, const SystemFiles& files) {
  if (text.size() > kLongestText) return Fail("an event list may be {} bytes long", kLongestText);
  const EventText source(text);
  EventResolver resolver(source, files);
  std::vector<GroupSpec> groups;
  for (const GroupSyntax& syntax : PERFRIG_TRY(source.Parse())) {
    PERFRIG_TRY(AddGroups(source, syntax, resolver, groups));
  }
  return groups;
}

Result<EventSpec> ParseEvent(std::string_view text, const SystemFiles& files, Cpu cpu) {
  std::vector<EventSpec> events;
  for (GroupSpec& group : PERFRIG_TRY(ParseEvents(text, files))) {
    for (EventSpec& event : group.events) events.push_back(std::move(event));
  }
  if (events.size() > 1 && cpu != Cpu::kNone) {
    std::erase_if(events, [&](const EventSpec& event) {
      return event.on_core_pmu && event.cpus && Intersection(*event.cpus, {cpu}).empty();
    });
  }
  if (events.size() != 1) return Fail("'{}' stands for {} events, not one", text, events.size());
  return std::move(events.front());
}

}  // namespace perfrig
