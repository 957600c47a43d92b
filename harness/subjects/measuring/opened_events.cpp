#include "harness/subjects/measuring/opened_events.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "harness/core/base/text.h"
#include "harness/core/events/attr_text.h"
#include "harness/core/events/cpu_list.h"
#include "harness/core/events/event_names.h"

namespace perfrig {
namespace {

using Fields = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

constexpr std::string_view kAnything = "*";
constexpr std::string_view kTrackingFlags[] = {
    "mmap",           "mmap2",      "comm",   "comm_exec", "task",      "ksymbol",  "bpf_event",
    "context_switch", "namespaces", "cgroup", "build_id",  "text_poke", "mmap_data"};

bool IsTracking(const Fields::value_type& field) {
  return std::find(std::begin(kTrackingFlags), std::end(kTrackingFlags), field.first) !=
         std::end(kTrackingFlags);
}

Fields FieldsOf(const Attr& attr) {
  const std::map<std::string_view, std::string> prefixes = {
      {"sample_type", ""}, {"read_format", "read."}, {"branch_sample_type", "branch."}};
  Fields fields;
  for (const AttrField& field : AttrFields(attr)) {
    if (field.value == 0 || field.name == "size") continue;
    if (const auto bits = prefixes.find(field.name); bits != prefixes.end()) {
      for (const std::string& bit : Words(absl::StrSplit(field.text, '|')))
        fields[bits->second + bit] = "1";
    } else {
      fields[std::string(field.name)] = field.text;
    }
  }
  return fields;
}

struct Opened {
  Fields fields;
  CpuList cpus;
  bool dummy = false;
  uint32_t leader_event = 0;
  std::set<uint32_t> events;
};

// The copies of one event on several CPUs count as one. Probes are opened and closed unused.
std::vector<Opened> UsedEvents(const std::vector<LoggedCall>& calls) {
  std::set<uint32_t> used;
  for (const LoggedCall& call : calls) {
    if (call.call != preload::Call::kOpen) used.insert(call.event);
  }
  std::vector<Opened> all;
  for (const LoggedCall& call : calls) {
    if (call.call != preload::Call::kOpen || !call.result || !used.contains(call.event)) continue;
    Fields fields = FieldsOf(call.attr);
    if (call.tid == Tid::kNone) fields["all_tasks"] = "1";
    auto same = std::find_if(all.begin(), all.end(), [&](const Opened& earlier) {
      return earlier.fields == fields &&
             std::count(earlier.cpus.begin(), earlier.cpus.end(), call.cpu) == 0;
    });
    if (same == all.end())
      same = all.insert(same, {fields,
                               {},
                               Is(call.attr, SoftwareEvent::kDummy) && call.attr.sample_id_all,
                               call.group});
    same->cpus.push_back(call.cpu);
    same->events.insert(call.event);
  }
  return all;
}

Fields Parse(std::string_view text) {
  Fields fields;
  for (const std::string& word : Words(absl::StrSplit(std::string(text), ' ', absl::SkipEmpty()))) {
    const size_t equals = word.find('=');
    if (word[0] == '-') {
      fields[word.substr(1)] = "0";
    } else {
      fields[word.substr(0, equals)] = equals == std::string::npos ? "1" : word.substr(equals + 1);
    }
  }
  return fields;
}

Words Differences(Fields expected, Fields actual) {
  for (const auto& [name, value] : actual) expected.emplace(name, "0");
  Words differences;
  for (const auto& [name, wanted] : expected) {
    const std::string& value = actual.emplace(name, "0").first->second;
    const Words allowed = absl::StrSplit(wanted == "0x0" ? "0" : wanted, '/');
    if (wanted == kAnything || std::count(allowed.begin(), allowed.end(), value) > 0) continue;
    differences.push_back(fmt::format("\n  {}: expected {}, actual {}", name, wanted, value));
  }
  return differences;
}

void Note(std::string_view label, const Words& differences, Words& messages) {
  if (differences.empty()) return;
  messages.push_back(fmt::format("the attr of {}{}", label, absl::StrJoin(differences, "")));
}

Words FieldNames() {
  Attr full;
  std::memset(static_cast<void*>(&full), 0xff, sizeof full);
  Words names = {"cpus", "all_tasks", "leader"};
  for (const auto& [name, value] : FieldsOf(full)) names.push_back(name);
  return names;
}

std::vector<Fields> Comparable(std::vector<Opened> opened) {
  std::erase_if(opened, [](const Opened& event) { return event.dummy; });
  std::vector<Fields> all;
  for (Opened& event : opened) {
    Fields& fields = all.emplace_back(event.fields);
    std::erase_if(fields, IsTracking);
    std::sort(event.cpus.begin(), event.cpus.end());
    fields["cpus"] = event.cpus[0] == Cpu::kNone ? "any" : FormatCpuList(event.cpus);
    for (size_t i = 0; i < opened.size(); ++i) {
      if (opened[i].events.contains(event.leader_event)) fields["leader"] = std::to_string(i + 1);
    }
  }
  return all;
}

}  // namespace

Result<void> CheckEventWords(std::string_view words) {
  static const Words kNames = FieldNames();
  for (const auto& [name, value] : Parse(words)) {
    if (std::ranges::count(kNames, name) != 0) continue;
    return Fail("{}", UnknownWordMessage("field", name, kNames));
  }
  return {};
}

Words CompareOpened(const std::vector<LoggedCall>& calls, std::string_view base,
                    const std::vector<ExpectedEvent>& expected, bool any_order) {
  std::vector<Fields> actual = Comparable(UsedEvents(calls));
  if (actual.size() != expected.size()) {
    return {fmt::format("expected {} events, from {} on, but {} were opened and used",
                        expected.size(), expected.at(0).label, actual.size())};
  }
  Words messages;
  for (const ExpectedEvent& event : expected) {
    const Fields wanted = Parse(fmt::format("{} {}", base, event.words));
    const auto distance = [&](const Fields& one) { return Differences(wanted, one).size(); };
    const auto nearest =
        any_order ? std::ranges::min_element(actual, {}, distance) : actual.begin();
    Note(event.label, Differences(wanted, *nearest), messages);
    actual.erase(nearest);
  }
  return messages;
}

Words CompareTracking(const std::vector<LoggedCall>& calls, std::string_view words) {
  std::vector<Fields> trackers;
  for (Opened& event : UsedEvents(calls)) {
    // perf may watch for BPF programs on the side, with an event that is not in the recording.
    if (event.dummy && event.fields.contains("watermark")) continue;
    std::erase_if(event.fields, [](const auto& field) { return !IsTracking(field); });
    if (!event.fields.empty()) trackers.push_back(event.fields);
  }
  if (trackers.size() != 1) {
    return {fmt::format("{} events ask for records about tasks, not one", trackers.size())};
  }
  Words messages;
  Note("the event that tracks tasks", Differences(Parse(words), trackers[0]), messages);
  return messages;
}

}  // namespace perfrig
