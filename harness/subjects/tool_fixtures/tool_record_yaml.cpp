#include "harness/subjects/tool_fixtures/record_draft.h"

namespace perfrig {

static Result<void> ReadYaml(const YamlNode& node, IdIndexRecord::Row& row) {
  return ReadMap(node, {Required("id", row.id), Required("ring", row.ring),
                        Optional("cpu", row.cpu), Optional("tid", row.tid)});
}

static Result<void> ReadYaml(const YamlNode& node, ThreadMapRecord::Row& row) {
  return ReadMap(node, {Required("tid", row.tid), Optional("comm", row.comm)});
}

namespace {

template <typename Marker>
Result<ToolRecord> ReadMarker(const YamlNode& node, const FakeMachine&) {
  if (!node.IsNull()) PERFRIG_TRY(ReadMap(node, {}));
  return Marker{};
}

template <typename Body, auto Rows>
Result<ToolRecord> ReadRows(const YamlNode& node, const FakeMachine&) {
  Body body;
  PERFRIG_TRY(ReadYaml(node, body.*Rows));
  return body;
}

Result<ToolRecord> ReadStatConfig(const YamlNode& node, const FakeMachine&) {
  uint64_t aggregation = 1, interval = 0;
  bool scale = true;
  PERFRIG_TRY(ReadMap(
      node, {Optional("aggregation", Word(aggregation, {"none", "global", "socket", "die"})),
             Optional("interval_ms", interval), Optional("scale", scale)}));
  using enum StatConfigRecord::Key;
  return StatConfigRecord{{{kAggregation, aggregation}, {kInterval, interval}, {kScale, scale}}};
}

Result<ToolRecord> ReadStat(const YamlNode& node, const FakeMachine& machine) {
  StatRecord body;
  size_t event = 0;
  PERFRIG_TRY(ReadMap(
      node,
      {Optional("event", EventReference(machine, event)), Optional("cpu_index", body.cpu_index),
       Optional("thread_index", body.thread_index), Required("value", body.value),
       Required("enabled", body.time_enabled), Required("running", body.time_running)}));
  body.id = machine.IdOf(event);
  return body;
}

Result<ToolRecord> ReadStatRound(const YamlNode& node, const FakeMachine&) {
  StatRoundRecord body;
  PERFRIG_TRY(ReadMap(node, {Required("kind", Word(body.kind, {"interval", "final"})),
                             Required("time", body.time)}));
  return body;
}

Result<ToolRecord> ReadEventUpdate(const YamlNode& node, const FakeMachine& machine) {
  EventUpdateRecord body;
  size_t event = 0;
  const std::vector<YamlField> keys = {Optional("unit", body.text), Optional("scale", body.scale),
                                       Optional("name", body.text), Optional("cpus", body.cpus),
                                       Optional("event", EventReference(machine, event))};
  PERFRIG_TRY(ReadMap(node, keys));
  const auto given = [&](const YamlField& key) { return node.Find(key.key).has_value(); };
  if (std::count_if(keys.begin(), keys.end() - 1, given) != 1) {
    return node.Fail("expected one of 'unit', 'scale', 'name' and 'cpus'");
  }
  body.kind =
      static_cast<EventUpdateRecord::Kind>(std::ranges::find_if(keys, given) - keys.begin());
  body.id = machine.IdOf(event);
  return body;
}

Result<ToolRecord> ReadTimeConv(const YamlNode& node, const FakeMachine&) {
  TimeConvRecord body{.has_zero = 1};
  PERFRIG_TRY(ReadMap(node, {Required("shift", body.shift), Required("multiplier", body.multiplier),
                             Required("zero", body.zero), Optional("cycles", body.cycles),
                             Optional("mask", body.mask)}));
  body.is_short = body.mask != 0;
  return body;
}

struct ToolRecordKind {
  std::string_view key;
  Result<ToolRecord> (*read)(const YamlNode&, const FakeMachine&);
};
constexpr ToolRecordKind kToolRecordKinds[] = {
    {"finished_round", ReadMarker<FinishedRoundRecord>},
    {"finished_init", ReadMarker<FinishedInitRecord>},
    {"id_index", ReadRows<IdIndexRecord, &IdIndexRecord::rows>},
    {"thread_map", ReadRows<ThreadMapRecord, &ThreadMapRecord::threads>},
    {"cpu_map", ReadRows<CpuMapRecord, &CpuMapRecord::cpus>},
    {"stat_config", ReadStatConfig},
    {"stat", ReadStat},
    {"stat_round", ReadStatRound},
    {"event_update", ReadEventUpdate},
    {"time_conv", ReadTimeConv},
};

}  // namespace

std::vector<std::string> ToolRecordKeys() {
  std::vector<std::string> keys;
  for (const ToolRecordKind& kind : kToolRecordKinds) keys.emplace_back(kind.key);
  return keys;
}

Result<void> ReadToolRecord(const YamlEntry& entry, FakeMachine& machine) {
  const auto* kind = std::ranges::find(kToolRecordKinds, entry.name, &ToolRecordKind::key);
  machine.Add(PERFRIG_TRY(kind->read(entry.value, machine)));
  return {};
}

}  // namespace perfrig
