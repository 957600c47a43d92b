#include "harness/subjects/measuring/opened_events.h"

#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/core/events/attr_text.h"
#include "harness/core/events/cpu_list.h"
#include "harness/core/events/event_names.h"

namespace perfrig {
namespace {

using Fields = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

constexpr std::string_view kAnything = "?";
constexpr std::string_view kTrackingFlags[] = {
    "mmap",      "mmap2",          "comm",       "comm_exec", "task",     "ksymbol",
    "bpf_event", "context_switch", "namespaces", "cgroup",    "build_id", "text_poke"};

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
    if (word[0] == '-' || word[0] == '?') {
      fields[word.substr(1)] = word[0] == '-' ? "0" : kAnything;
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

void Report(std::string_view label, const Words& differences) {
  std::string text;
  for (const std::string& line : differences) text += line;
  if (!text.empty()) ADD_FAILURE() << "the attr of " << label << text;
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

void ExpectOpened(const std::vector<LoggedCall>& calls, std::string_view base,
                  const std::vector<ExpectedEvent>& expected, EventOrder order) {
  std::vector<Fields> actual = Comparable(UsedEvents(calls));
  if (actual.size() != expected.size()) {
    ADD_FAILURE() << fmt::format("expected {} events, from {} on, but {} were opened and used",
                                 expected.size(), expected.at(0).label, actual.size());
    return;
  }
  for (const ExpectedEvent& event : expected) {
    const Fields wanted = Parse(fmt::format("{} {}", base, event.words));
    const auto nearest =
        order == EventOrder::kAsListed
            ? actual.begin()
            : std::min_element(actual.begin(), actual.end(), [&](auto& a, auto& b) {
                return Differences(wanted, a).size() < Differences(wanted, b).size();
              });
    Report(event.label, Differences(wanted, *nearest));
    actual.erase(nearest);
  }
}

void ExpectTracking(const std::vector<LoggedCall>& calls, std::string_view words) {
  std::vector<Fields> trackers;
  for (Opened& event : UsedEvents(calls)) {
    // perf may watch for BPF programs on the side, with an event that is not in the recording.
    if (event.dummy && event.fields.contains("watermark")) continue;
    std::erase_if(event.fields, [](const auto& field) { return !IsTracking(field); });
    if (event.fields.contains("mmap") || event.fields.contains("comm"))
      trackers.push_back(event.fields);
  }
  ASSERT_TRUE(trackers.size() == 1)
      << trackers.size() << " events ask for MMAP or COMM records, not one";
  Report("the event that tracks tasks", Differences(Parse(words), trackers[0]));
}

}  // namespace perfrig
