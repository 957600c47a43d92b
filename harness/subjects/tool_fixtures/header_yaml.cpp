#include "harness/core/perfdata/tracing_data.h"
#include "harness/subjects/tool_fixtures/machine_parts.h"

namespace perfrig {

static Result<void> ReadYaml(const YamlNode& node, CpuCounts& cpus) {
  return ReadMap(node, {Required("available", cpus.available), Required("online", cpus.online)});
}

static Result<void> ReadYaml(const YamlNode& node, CpuTopology::Place& place) {
  return ReadMap(node, {Required("core", place.core), Required("socket", place.socket),
                        Optional("die", place.die)});
}

static Result<void> ReadYaml(const YamlNode& node, CpuTopology& topology) {
  return ReadMap(node,
                 {Required("sockets", topology.sockets), Required("threads", topology.threads),
                  Optional("dies", topology.dies), Required("cpus", topology.cpus)});
}

static Result<void> ReadYaml(const YamlNode& node, NumaNode& numa) {
  return ReadMap(node, {Required("node", numa.node), Required("total_kb", numa.total_kb),
                        Required("free_kb", numa.free_kb), Required("cpus", numa.cpus)});
}

static Result<void> ReadYaml(const YamlNode& node, EventGroup& group) {
  return ReadMap(node, {Optional("name", group.name), Required("leader", group.leader),
                        Required("members", group.members)});
}

static Result<void> ReadYaml(const YamlNode& node, CpuCache& cache) {
  return ReadMap(node, {Required("level", cache.level), Required("type", cache.type),
                        Required("size", cache.size), Required("cpus", cache.cpus),
                        Optional("line_size", cache.line_size), Optional("sets", cache.sets),
                        Optional("ways", cache.ways)});
}

static Result<void> ReadYaml(const YamlNode& node, SampleTimes& times) {
  return ReadMap(node, {Required("first", times.first), Required("last", times.last)});
}

static Result<void> ReadYaml(const YamlNode& node, MemoryTopology::Node& memory) {
  PERFRIG_TRY(ReadMap(node, {Required("node", memory.node), Required("bitmap", memory.bitmap)}));
  memory.blocks = 64 * memory.bitmap.size();
  return {};
}

static Result<void> ReadYaml(const YamlNode& node, MemoryTopology& topology) {
  return ReadMap(node,
                 {Required("block_size", topology.block_size), Required("nodes", topology.nodes)});
}

static Result<void> ReadYaml(const YamlNode& node, ClockData& clock) {
  return ReadMap(node, {Required("clock", clock.clock), Required("wall_ns", clock.wall_ns),
                        Required("clock_ns", clock.clock_ns)});
}

static Result<void> ReadYaml(const YamlNode& node, std::vector<NamedText>& texts) {
  texts.clear();
  for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
    texts.push_back({entry.name, PERFRIG_TRY(entry.value.Text())});
  }
  return {};
}

static Result<void> ReadYaml(const YamlNode& node, std::vector<PmuMapping>& pmus) {
  pmus.clear();
  for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
    pmus.push_back({PERFRIG_TRY(entry.value.Number<EventType>()), entry.name});
  }
  return {};
}

static Result<void> ReadYaml(const YamlNode& node, std::vector<PmuCapabilities>& pmus) {
  pmus.clear();
  for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
    pmus.push_back({entry.name});
    PERFRIG_TRY(ReadYaml(entry.value, pmus.back().capabilities));
  }
  return {};
}

static Result<void> ReadYaml(const YamlNode& node, TracepointFormat& format) {
  PERFRIG_TRY(ReadMap(node, {Required("system", format.system), Required("format", format.text)}));
  if (format.id() && !format.name().empty()) return {};
  return node.Fail("a format starts with the lines 'name:' and 'ID:', as in tracefs");
}

static Result<void> ReadTracepoints(const YamlNode& node, Features& features) {
  // perf refuses an empty description of the trace buffer's pages, though it uses none.
  TracingData data = {.page_header = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"};
  PERFRIG_TRY(ReadYaml(node, data.formats));
  features.tracing_data = EncodeTracingData(data);
  return {};
}

// Each row is an object, with its own id or with another one.
static Result<void> ReadBuildIds(const YamlNode& node, FakeMachine& machine) {
  for (const YamlNode& item : PERFRIG_TRY(node.List())) {
    FakeObject object;
    std::optional<CpuMode> mode;
    const YamlReader read_object = ObjectReference(machine, object);
    PERFRIG_TRY(
        item.IsScalar()
            ? read_object(item)
            : ReadMap(item, {Required("file", read_object), Optional("mode", Mode(mode)),
                             Optional("build_id",
                                      HexBytes(object.build_id, Mmap2Record::kLongestBuildId))}));
    if (object.build_id.empty()) return item.Fail("this object has no build id");
    machine.features.build_ids.push_back(
        {.mode = mode.value_or(object.InKernel() ? CpuMode::kKernel : CpuMode::kUser),
         .build_id = std::string(AsText(object.build_id)),
         .path = object.path});
  }
  return {};
}

Result<void> ReadHeader(const YamlNode& node, FakeMachine& machine) {
  Features& features = machine.features;
  return ReadMap(
      node,
      {
          Optional("build_ids", [&](const YamlNode& rows) { return ReadBuildIds(rows, machine); }),
          Optional("tracepoints",
                   [&](const YamlNode& all) { return ReadTracepoints(all, features); }),
          Optional("hostname", features.hostname),
          Optional("os_release", features.os_release),
          Optional("perf_version", features.perf_version),
          Optional("arch", features.arch),
          Optional("cpus", features.cpus),
          Optional("cpu_description", features.cpu_description),
          Optional("cpu_id", features.cpu_id),
          Optional("total_memory_kb", features.total_memory_kb),
          Optional("command_line", features.command_line),
          Optional("cpu_topology", features.cpu_topology),
          Optional("numa_nodes", features.numa_nodes),
          Optional("branch_stack", features.branch_stack),
          Optional("pmus", features.pmus),
          Optional("groups", features.groups),
          Optional("stat", features.stat),
          Optional("caches", features.caches),
          Optional("sample_times", features.sample_times),
          Optional("memory_topology", features.memory_topology),
          Optional("clock_resolution_ns", features.clock_resolution_ns),
          Optional("cpu_capabilities", features.cpu_capabilities),
          Optional("clock_data", features.clock_data),
          Optional("hybrid_cpus", features.hybrid_cpus),
          Optional("pmu_capabilities", features.pmu_capabilities),
      });
}

}  // namespace perfrig
