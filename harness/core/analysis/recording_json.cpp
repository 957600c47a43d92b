#include "harness/core/analysis/recording_json.h"

#include <absl/strings/escaping.h>

#include <nlohmann/json.hpp>

#include "harness/core/events/attr_text.h"

namespace perfrig {
namespace {

using Json = nlohmann::ordered_json;

std::string Dump(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

template <typename Rows>
Json Array(const Rows& rows, auto convert) {
  Json array = Json::array();
  for (const auto& row : rows) array.push_back(convert(row));
  return array;
}

Json Object(const std::vector<NamedText>& pairs) {
  Json object = Json::object();
  for (const NamedText& pair : pairs) object[pair.name] = pair.value;
  return object;
}

Json EventJson(const Event& event) {
  Json attr = Json::object();
  for (const AttrField& field : AttrFields(event.attr)) {
    if (attr.empty() || field.value != 0) attr[std::string(field.name)] = field.value;
  }
  return {{"name", event.name}, {"ids", event.ids}, {"attr", attr}};
}

void AddMachine(const Features& f, Json& json) {
  const auto add = [&](const char* key, const auto& value) {
    if (value) json[key] = *value;
  };
  add("hostname", f.hostname);
  add("os_release", f.os_release);
  add("perf_version", f.perf_version);
  add("arch", f.arch);
  add("cpu_description", f.cpu_description);
  add("cpu_id", f.cpu_id);
  add("total_memory_kb", f.total_memory_kb);
  add("cache_line_size", f.cache_line_size);
  add("clock_resolution_ns", f.clock_resolution_ns);
  if (f.cpus) json["cpus"] = {{"available", f.cpus->available}, {"online", f.cpus->online}};
  if (f.elf_machine) json["elf_machine"] = f.elf_machine->machine;
  json["pmus"] = Array(f.pmus, [](auto& pmu) {
    return Json{{"name", pmu.name}, {"type", pmu.type}};
  });
  json["pmu_capabilities"] = Json::object();
  if (!f.cpu_capabilities.empty()) json["pmu_capabilities"]["cpu"] = Object(f.cpu_capabilities);
  for (const auto& pmu : f.pmu_capabilities)
    json["pmu_capabilities"][pmu.pmu] = Object(pmu.capabilities);
}

void AddTopology(const Features& f, Json& json) {
  json["cpu_topology"] = Array(f.cpu_topology.value_or(CpuTopology()).cpus, [](auto& cpu) {
    return Json{{"core", cpu.core}, {"die", cpu.die}, {"socket", cpu.socket}};
  });
  json["hybrid_cpus"] = Object(f.hybrid_cpus);
  json["numa_nodes"] = Array(f.numa_nodes, [](auto& node) {
    return Json{{"node", node.node},
                {"total_kb", node.total_kb},
                {"free_kb", node.free_kb},
                {"cpus", node.cpus}};
  });
  json["caches"] = Array(f.caches, [](auto& cache) {
    return Json{{"level", cache.level}, {"type", cache.type},
                {"size", cache.size},   {"line_size", cache.line_size},
                {"sets", cache.sets},   {"ways", cache.ways},
                {"cpus", cache.cpus}};
  });
}

void AddSession(const Features& f, Json& json) {
  json["command_line"] = f.command_line;
  json["groups"] = Array(f.groups, [](auto& group) {
    return Json{{"name", group.name}, {"leader", group.leader}, {"members", group.members}};
  });
  json["build_ids"] = Array(f.build_ids, [](auto& entry) {
    return Json{{"path", entry.path}, {"build_id", absl::BytesToHexString(entry.build_id)}};
  });
  if (const auto& times = f.sample_times)
    json["sample_times"] = {{"first", times->first}, {"last", times->last}};
  if (const auto& clock = f.clock_data) {
    json["clock"] = {
        {"id", clock->clock}, {"wall_ns", clock->wall_ns}, {"clock_ns", clock->clock_ns}};
  }
  if (const auto& zstd = f.compression)
    json["compression"] = {{"level", zstd->level}, {"ratio", zstd->ratio}};
}

}  // namespace

std::string CheckJson(const CheckReport& report) {
  const Json findings = Array(report.findings, [](const Finding& finding) {
    return Json{{"code", finding.code},   {"severity", SeverityName(finding.severity)},
                {"file", finding.file},   {"offset", finding.offset},
                {"count", finding.count}, {"message", finding.message}};
  });
  return Dump({{"schema", 1},
               {"sound", report.sound()},
               {"records", report.records},
               {"samples", report.samples},
               {"lost_records", report.lost_records},
               {"lost_samples", report.lost_samples},
               {"throttles", report.throttles},
               {"findings", findings}});
}

std::string RecordStatsJson(const RecordStats& stats) {
  const Json types = Array(stats.by_type, [](const auto& row) {
    return Json{{"type", row.first}, {"name", RecordTypeName(row.first)}, {"count", row.second}};
  });
  const Json events = Array(stats.events, [](const RecordStats::OfEvent& event) {
    return Json{{"name", event.name},
                {"samples", event.samples},
                {"lost_samples", event.lost_samples},
                {"filtered_samples", event.filtered_samples}};
  });
  return Dump({{"schema", 1}, {"total", stats.total}, {"records", types}, {"events", events}});
}

std::string HeaderJson(const Metadata& metadata) {
  constexpr const char* kContainers[] = {"file", "pipe", "directory"};
  Json json = {{"schema", 1},
               {"container", kContainers[Raw(metadata.container)]},
               {"byte_order", metadata.order == ByteOrder::big ? "big" : "little"},
               {"events", Array(metadata.events, EventJson)}};
  json["features"] = Array(metadata.feature_sections, [](const auto& row) {
    return Json{{"number", row.first},
                {"name", FeatureName(row.first)},
                {"offset", row.second.offset},
                {"size", row.second.size}};
  });
  AddMachine(metadata.features, json);
  AddTopology(metadata.features, json);
  AddSession(metadata.features, json);
  return Dump(json);
}

}  // namespace perfrig
