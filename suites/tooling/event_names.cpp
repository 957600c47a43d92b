// Event names in both directions. The numbers come from the kernel's header.
#include <linux/perf_event.h>

#include "harness/subjects/tool/event_attrs.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(event_names, "Names of events to attrs, and attrs to names", .on = kCore | kPerf);

struct NamedEvent {
  std::string name;
  uint32_t type;
  uint64_t config;
};
using NamedEvents = std::vector<NamedEvent>;

NamedEvents Numbered(uint32_t type, const std::vector<std::string>& names) {
  NamedEvents events;
  for (const std::string& name : names) events.push_back({name, type, events.size()});
  return events;
}

NamedEvents HardwareEvents() {
  return Numbered(
      PERF_TYPE_HARDWARE,
      {"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses",
       "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"});
}

NamedEvents SoftwareEvents() {
  return Numbered(PERF_TYPE_SOFTWARE, {"cpu-clock", "task-clock", "page-faults", "context-switches",
                                       "cpu-migrations", "minor-faults", "major-faults",
                                       "alignment-faults", "emulation-faults", "dummy"});
}

// Instruction caches take no stores, and only some of them prefetches.
NamedEvents CacheEvents() {
  const std::pair<std::string, std::string_view> caches[] = {
      {"L1-dcache", "lsp"}, {"L1-icache", "lp"}, {"LLC", "lsp"}, {"dTLB", "lsp"},
      {"iTLB", "l"},        {"branch", "l"},     {"node", "lsp"}};
  const std::pair<std::string, std::string> operations[] = {
      {"load", "loads"}, {"store", "stores"}, {"prefetch", "prefetches"}};
  NamedEvents events;
  for (uint64_t cache = 0; cache < std::size(caches); ++cache) {
    for (uint64_t op = 0; op < std::size(operations); ++op) {
      const auto& [one, many] = operations[op];
      if (caches[cache].second.find(one[0]) == std::string_view::npos) continue;
      const std::string prefix = caches[cache].first + '-';
      events.push_back({prefix + many, PERF_TYPE_HW_CACHE, cache | op << 8});
      events.push_back({prefix + one + "-misses", PERF_TYPE_HW_CACHE,
                        cache | op << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16});
    }
  }
  return events;
}

NamedEvents Aliases() {
  return {{"cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
          {"branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
          {"idle-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
          {"idle-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
          {"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
          {"cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
          {"migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
          {"l1d-read-miss", PERF_TYPE_HW_CACHE, 0x10000},
          {"l1i-speculative-read", PERF_TYPE_HW_CACHE, 0x201},
          {"L2-write-refs", PERF_TYPE_HW_CACHE, 0x102},
          {"Data-TLB-misses", PERF_TYPE_HW_CACHE, 0x10003},
          {"bpu-loads", PERF_TYPE_HW_CACHE, 0x5},
          {"r1a8", PERF_TYPE_RAW, 0x1a8},
          {"rfedcba9876543210", PERF_TYPE_RAW, 0xfedcba9876543210}};
}

void ExpectAttrs(ToolRig& rig, const NamedEvents& events) {
  std::vector<std::string> names;
  for (const NamedEvent& event : events) names.push_back(event.name);
  const std::vector<Attr> attrs = ASSERT_OK(AttrsOfNames(rig, names));
  ASSERT_EQ(attrs.size(), events.size());
  for (size_t i = 0; i < events.size(); ++i) {
    EXPECT_EQ(Raw(attrs[i].type), events[i].type) << "for " << events[i].name;
    EXPECT_EQ(attrs[i].config, events[i].config) << "for " << events[i].name;
  }
}

// The recording stores no names, so a tool can only make them from the attrs.
void ExpectNames(ToolRig& rig, const NamedEvents& events) {
  FakeMachine machine;
  machine.events.clear();
  ExpectedSamples expected;
  for (const auto& [name, type, config] : events) {
    Attr attr = kUsualAttr;
    attr.type = EventType{type};
    attr.config = config;
    attr.exclude_guest = rig.version() < Version{6, 13};  // As a name without modifiers has it.
    machine.events.push_back(Event::Of(attr));
    machine.Add({CpuMode::kUser, Sample{.period = 1}}, machine.events.size() - 1);
    expected.rows.push_back({{{"event", name}}, {__FILE__, __LINE__}});
  }
  ASSERT_OK(rig.Install(machine));
  rig.Expect({.output = expected, .location = {__FILE__, __LINE__}});
}

// Both directions are held against one table, so each name comes back as itself.
DEFINE_CASE(event_names, hardware_attrs_give_names) { ExpectNames(rig, HardwareEvents()); }
DEFINE_CASE(event_names, software_attrs_give_names) { ExpectNames(rig, SoftwareEvents()); }
DEFINE_CASE(event_names, cache_attrs_give_names) { ExpectNames(rig, CacheEvents()); }

DEFINE_CASE(event_names, hardware_names_give_attrs, .needs = {"perf.opens_events"}) {
  ExpectAttrs(rig, HardwareEvents());
}

DEFINE_CASE(event_names, software_names_give_attrs, .needs = {"perf.opens_events"}) {
  ExpectAttrs(rig, SoftwareEvents());
}

DEFINE_CASE(event_names, cache_names_give_attrs, .needs = {"perf.opens_events"}) {
  ExpectAttrs(rig, CacheEvents());
}

DEFINE_CASE(event_names, other_spellings_give_the_same_attrs, .needs = {"perf.opens_events"}) {
  ExpectAttrs(rig, Aliases());
}

}  // namespace
}  // namespace perfrig
